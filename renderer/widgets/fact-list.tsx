import './widgets.css';
import type { ReactNode } from 'react';
import { printable } from '../../shared/format.ts';

export function FactList({ facts }: { facts: { name: string; value: string }[] }): ReactNode {
  return (
    <dl className="fact-list mono">
      {facts.map(({ name, value }) => (
        <div key={name}>
          <dt className="muted">{printable(name)}</dt>
          <dd>{printable(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
