import type { ComponentProps, ReactNode } from 'react';
import { OPTIONS } from '../../../shared/options/proxy-options.ts';
import { editForm, type TextOption, useStart } from '../../state/forms/proxy-form.ts';
import { Field } from '../../ui/field.tsx';

interface OptionFieldProps
  extends Omit<ComponentProps<typeof Field>, 'label' | 'value' | 'onChange' | 'error'> {
  option: TextOption;
}

export function OptionField({ option, ...rest }: OptionFieldProps): ReactNode {
  const value = useStart((state) => state.form[option] ?? '');
  const { label, field } = OPTIONS[option];
  const error = useStart(({ refusal }) => (refusal?.option === option ? refusal.message : undefined));
  return (
    <Field
      name={option}
      label={label}
      placeholder={field.placeholder}
      hint={field.hint}
      value={value}
      error={error}
      onChange={(text) => editForm({ [option]: text })}
      {...rest}
    />
  );
}
