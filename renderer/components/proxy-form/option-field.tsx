import type { ComponentProps, ReactNode } from 'react';
import { editForm, type TextOption, useStart } from '../../state/forms/proxy-form.ts';
import { Field } from '../../ui/field.tsx';

interface OptionFieldProps extends Omit<ComponentProps<typeof Field>, 'value' | 'onChange' | 'error'> {
  option: TextOption;
}

export function OptionField({ option, ...rest }: OptionFieldProps): ReactNode {
  const value = useStart((state) => state.form[option]);
  const error = useStart(({ refusal }) => (refusal?.option === option ? refusal.message : undefined));
  return <Field value={value} error={error} onChange={(text) => editForm({ [option]: text })} {...rest} />;
}
