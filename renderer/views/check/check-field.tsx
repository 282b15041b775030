import { type ComponentProps, type ReactNode, useId } from 'react';
import { type CheckText, editCheck, useCheck } from '../../state/forms/check-form.ts';
import { useStart } from '../../state/forms/proxy-form.ts';
import { Field } from '../../ui/field.tsx';

interface CheckFieldProps extends Omit<ComponentProps<typeof Field>, 'value' | 'onChange' | 'error'> {
  option: CheckText;
}

export function CheckField({ option, ...rest }: CheckFieldProps): ReactNode {
  const value = useCheck((state) => state.form[option]);
  const error = useStart(({ refusal }) => (refusal?.option === option ? refusal.message : undefined));
  const change = (text: string): void => {
    editCheck({ [option]: text });
    if (error) useStart.setState({ refusal: null });
  };
  return <Field value={value} error={error} onChange={change} {...rest} />;
}

interface SelectFieldProps<Value> {
  label: string;
  value: Value;
  choices: [Value, string][];
  onChange(value: Value): void;
}

export function SelectField<Value extends string>({
  label,
  value,
  choices,
  onChange,
}: SelectFieldProps<Value>): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select
        id={id}
        value={value}
        onChange={({ target }) => onChange(choices[target.selectedIndex]?.[0] ?? value)}
      >
        {choices.map(([each, title]) => (
          <option key={each} value={each}>
            {title}
          </option>
        ))}
      </select>
    </div>
  );
}
