import { ArrowRight, Check, EyeOff, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import type { HandshakeStep, StepField } from '../../shared/api/handshake.ts';
import { selectRow } from '../capture/selection.ts';
import { showView } from '../shell/view-store.ts';
import { Button } from '../widgets/button.tsx';
import { Prose } from '../widgets/prose.tsx';

const MARKS: Record<NonNullable<StepField['tone']>, ReactNode> = {
  ok: <Check role="img" aria-label="As expected" />,
  error: <X role="img" aria-label="Wrong" />,
  masked: <EyeOff role="img" aria-label="Masked" />,
};

export function showBytes({ row }: HandshakeStep): void {
  flushSync(() => {
    selectRow(row);
    showView('frames');
  });
  document.querySelector<HTMLElement>('.frame-list [role="grid"]')?.focus();
}

function Field({ name, value, note, tone }: StepField): ReactNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd className={tone ? `mono tone-${tone}` : 'mono'}>
        {tone && MARKS[tone]} {value}
      </dd>
      {note && (
        <dd className="field-note">
          <Prose text={note} />
        </dd>
      )}
    </div>
  );
}

export function StepDetail({ step }: { step: HandshakeStep }): ReactNode {
  return (
    <section className="step-detail" aria-label="Step">
      <h2 className={step.tone === 'failed' ? 'tone-error' : undefined}>{step.title}</h2>
      <p className="muted">
        <Prose text={step.explanation} />
      </p>
      <Button onClick={() => showBytes(step)}>
        {step.frame === null ? 'Show among the frames' : `Bytes of frame ${step.frame}`} <ArrowRight />
      </Button>
      {step.fields.length > 0 && (
        <>
          <h3 className="section-title">Fields</h3>
          <dl className="step-fields">
            {step.fields.map((field, index) => (
              <Field key={index} {...field} />
            ))}
          </dl>
        </>
      )}
    </section>
  );
}
