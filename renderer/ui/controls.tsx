import './controls.css';
import type { ReactNode } from 'react';

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className="toolbar">{children}</div>;
}

interface SelectProps {
  label: string;
  value: string;
  onChange(value: string): void;
  children: ReactNode;
}

export function Select({ label, value, onChange, children }: SelectProps): ReactNode {
  return (
    <select
      className="control"
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    >
      {children}
    </select>
  );
}

export function Checkbox(props: {
  checked: boolean;
  onChange(checked: boolean): void;
  hint?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <label className="checkbox">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.target.checked)}
      />
      {props.children} {props.hint && <span className="field-note">{props.hint}</span>}
    </label>
  );
}

/** The part of a view that scrolls, by keyboard too. */
export function Scroller({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll only what can take the focus
    <section className="scroller" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}
