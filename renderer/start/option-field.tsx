import type { ComponentProps, ReactNode } from 'react';
import { Field } from '../widgets/field.tsx';
import { editForm, type TextOption, useStart } from './store.ts';

interface OptionFieldProps extends Omit<ComponentProps<typeof Field>, 'value' | 'onChange' | 'error'> {
  option: TextOption;
}

export function OptionField({ option, ...rest }: OptionFieldProps): ReactNode {
  const value = useStart((state) => state.form[option]);
  const error = useStart(({ refusal }) => (refusal?.option === option ? refusal.message : undefined));
  return <Field value={value} error={error} onChange={(text) => editForm({ [option]: text })} {...rest} />;
}
