// biome-ignore-all lint/a11y/useFocusableInteractive: the list holds the focus, by aria-activedescendant
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the list reads the keys
// biome-ignore-all lint/a11y/useSemanticElements: a list box takes no fieldset
import { Check, X } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import type { Handshake, HandshakeStep } from '../../../shared/diagnosis/handshake/diagram.ts';
import { counted, formatDuration } from '../../../shared/format.ts';
import { selectRow } from '../../state/selection.ts';
import { indexAfterKey } from '../../ui/scroll-geometry.ts';
import { showBytes } from './step-detail.tsx';

const PAGE_STEPS = 6;
const STRETCH_TITLES = {
  raw: 'Legacy raw SASL: bare tokens, no Kafka headers, no error codes',
  reauth: 'Re-authentication: a new login on the open connection',
  plain: undefined,
};
const SENDERS = { client: 'From the client', broker: 'From the broker', kaftap: 'From Kaftap' };
const MARKS = { ok: <Check />, failed: <X />, plain: null };

interface Stretch {
  kind: keyof typeof STRETCH_TITLES;
  steps: HandshakeStep[];
}

function stretchesOf(steps: HandshakeStep[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const step of steps) {
    const kind = step.raw ? 'raw' : step.reauth ? 'reauth' : 'plain';
    const last = stretches.at(-1);
    if (last?.kind === kind && step.skipped === 0) last.steps.push(step);
    else stretches.push({ kind, steps: [step] });
  }
  return stretches;
}

function Step({ step, selected }: { step: HandshakeStep; selected: boolean }): ReactNode {
  return (
    <div
      id={`step-${step.row}`}
      role="option"
      className={`step step-from-${step.from} step-${step.tone}`}
      data-close={step.close}
      aria-selected={selected}
      onClick={() => selectRow(step.row)}
      onDoubleClick={() => showBytes(step)}
    >
      <span className="screen-reader-only">{SENDERS[step.from]}: </span>
      <span className="step-title">
        {MARKS[step.tone]} {step.title}
      </span>{' '}
      <span className="step-line mono">{step.detail}</span>{' '}
      <span className="step-time mono">{formatDuration(step.at)}</span>
    </div>
  );
}

function StretchOfSteps({
  kind,
  steps,
  selected,
}: Stretch & { selected: HandshakeStep | undefined }): ReactNode {
  const skipped = steps[0]?.skipped ?? 0;
  const gap = skipped > 0 ? `${counted(skipped, 'frame')} not drawn` : undefined;
  const title = STRETCH_TITLES[kind];
  return (
    <div role="group" aria-label={[gap, title].filter(Boolean).join('. ') || undefined}>
      {gap && (
        <p className="sequence-gap" aria-hidden>
          {gap}
        </p>
      )}
      <div className={`stretch-${kind}`}>
        {title && (
          <p className="stretch-title" aria-hidden>
            {title}
          </p>
        )}
        {steps.map((step) => (
          <Step key={step.row} step={step} selected={step === selected} />
        ))}
      </div>
    </div>
  );
}

function Party({
  name,
  notes,
  process,
}: {
  name: string;
  notes: (string | null)[];
  process?: string | null;
}): ReactNode {
  return (
    <p>
      <strong>{name}</strong> <span className="muted">{notes.filter(Boolean).join(' · ')}</span>
      {process && <span className="muted">{process}</span>}
    </p>
  );
}

export function Sequence({
  handshake,
  selected,
}: {
  handshake: Handshake;
  selected: HandshakeStep | undefined;
}): ReactNode {
  const { steps, transport } = handshake;
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!selected) return;
    if (event.key === 'Enter') showBytes(selected);
    if (event.key === 'Escape') selectRow(null);
    const next = steps[indexAfterKey(event.key, steps.indexOf(selected), steps.length, PAGE_STEPS) ?? -1];
    if (!next) return;
    event.preventDefault();
    selectRow(next.row);
    document.getElementById(`step-${next.row}`)?.scrollIntoView({ block: 'nearest' });
  };
  return (
    <div className="sequence">
      <div className="sequence-parties">
        <Party
          name={handshake.client}
          notes={[handshake.software, transport.client]}
          process={handshake.process}
        />
        <Party name={handshake.broker} notes={['broker', transport.broker]} />
      </div>
      <div className="sequence-steps">
        {selected ? (
          <div
            role="listbox"
            aria-label="Steps"
            aria-activedescendant={`step-${selected.row}`}
            tabIndex={0}
            onKeyDown={onKeyDown}
          >
            {stretchesOf(steps).map((stretch) => (
              <StretchOfSteps key={stretch.steps[0]?.row} {...stretch} selected={selected} />
            ))}
          </div>
        ) : (
          <p className="sequence-gap">The client has connected and sent nothing</p>
        )}
      </div>
    </div>
  );
}
