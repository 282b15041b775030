import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { HandshakeStep } from '../../../shared/diagnosis/handshake/diagram.ts';
import { showView } from '../../state/navigation.ts';
import { selectRow } from '../../state/selection.ts';
import { Button } from '../../ui/button.tsx';
import { ExplainedFields } from '../../ui/explained-fields.tsx';
import { Prose } from '../../ui/prose.tsx';

export function showBytes({ row }: HandshakeStep): void {
  selectRow(row);
  showView('frames');
}

export function StepDetail({ step }: { step: HandshakeStep }): ReactNode {
  return (
    <section className="step-detail" aria-label="Step">
      <h2 className={step.tone === 'failed' ? 'tone-error' : undefined}>{step.title}</h2>
      <p className="muted">
        <Prose text={step.explanation} />
      </p>
      <Button onClick={() => showBytes(step)}>
        {step.frame === null ? 'Show in Frames' : `Bytes of frame ${step.frame}`} <ArrowRight />
      </Button>
      <ExplainedFields title="Fields" fields={step.fields} />
    </section>
  );
}
