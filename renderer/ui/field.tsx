import './widgets.css';
import { CircleAlert } from 'lucide-react';
import { type ChangeEvent, type ReactNode, useEffect, useId, useRef } from 'react';
import { printable } from '../../shared/format.ts';
import { scrollIntoView } from './list-navigation.ts';

interface FieldProps {
  label: string;
  value: string;
  onChange(value: string): void;
  name?: string;
  hint?: string;
  placeholder?: string;
  /** Shown in place of the hint. The field takes the focus when it appears. */
  error?: string;
  type?: 'password';
  multiline?: boolean;
  autoFocus?: boolean;
}

export function Field({ label, hint, error, multiline, onChange, ...rest }: FieldProps): ReactNode {
  const id = useId();
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!error) return;
    element.current?.querySelector<HTMLElement>('input, textarea')?.focus();
    scrollIntoView(element.current);
  }, [error]);
  const Control = multiline ? 'textarea' : 'input';
  return (
    <div className="field" ref={element}>
      <label htmlFor={id}>{label}</label>
      <Control
        id={id}
        spellCheck={false}
        autoComplete="off"
        aria-invalid={error !== undefined}
        aria-describedby={`${id}-note`}
        onChange={(event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
          onChange(event.target.value)
        }
        {...rest}
      />
      <div id={`${id}-note`} className="field-note">
        {error ? <FieldError message={error} /> : hint}
      </div>
    </div>
  );
}

export function FieldError({ message }: { message: string }): ReactNode {
  return (
    <p className="field-error" role="alert">
      <CircleAlert /> {printable(message)}
    </p>
  );
}
