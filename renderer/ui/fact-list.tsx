import './widgets.css';
import type { ReactNode } from 'react';
import { printable } from '../../shared/format.ts';

/** Room for all the names in the certificate of a cluster on Kubernetes. */
const MAX_VALUE_LENGTH = 4000;

export function FactList({ facts }: { facts: { name: string; value: string }[] }): ReactNode {
  return (
    <dl className="fact-list mono">
      {facts.map(({ name, value }) => (
        <div key={name}>
          <dt className="muted">{printable(name)}</dt>
          <dd>{printable(value, MAX_VALUE_LENGTH)}</dd>
        </div>
      ))}
    </dl>
  );
}
