import './explained-fields.css';
import { Check, EyeOff, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { StepField } from '../../shared/diagnosis/handshake/diagram.ts';
import { printable } from '../../shared/format.ts';
import { Prose } from './prose.tsx';

const MAX_VALUE_LENGTH = 2000;

const MARKS: Record<NonNullable<StepField['tone']>, ReactNode> = {
  ok: <Check className="tone-ok" role="img" aria-label="As expected" />,
  error: <X role="img" aria-label="Wrong" />,
  masked: <EyeOff aria-hidden />,
};

function Field({ name, value, note, tone }: StepField): ReactNode {
  return (
    <div>
      <dt>{printable(name)}</dt>
      <dd className={`explained-value mono ${tone && tone !== 'ok' ? `tone-${tone}` : ''}`}>
        {tone && MARKS[tone]} {printable(value, MAX_VALUE_LENGTH)}
      </dd>
      {note && (
        <dd className="field-note">
          <Prose text={note} />
        </dd>
      )}
    </div>
  );
}

export function ExplainedFields({ title, fields }: { title: string; fields: StepField[] }): ReactNode {
  if (fields.length === 0) return null;
  return (
    <div className="explained-fields">
      <h3 className="section-title">{title}</h3>
      <dl>
        {fields.map((field, index) => (
          // Names from the wire may repeat.
          <Field key={index} {...field} />
        ))}
      </dl>
    </div>
  );
}
