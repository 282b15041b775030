// The steps of one record through the capture: produced, acknowledged, fetched and committed.
import { Fragment, type ReactNode, useCallback, useRef } from 'react';
import type { RecordJourney, RecordPlace, RecordStep } from '../../../shared/api/record-list.ts';
import { formatDuration } from '../../../shared/format.ts';
import { engine } from '../../state/engine/connection.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { FieldError } from '../../ui/field.tsx';
import { formatClock } from '../../ui/text.ts';
import { showFrame } from './show-frame.ts';
import { stepText } from './step-text.ts';

/** Each search reads the whole capture, so it gets a fifth of the engine's time at most. */
const REFRESH = { afterMs: 500, rest: 4 };

function Step({ step, before }: { step: RecordStep; before: RecordStep | undefined }): ReactNode {
  const { text, notes } = stepText(step);
  return (
    <li>
      <span
        className="mono muted"
        title={`${formatClock(step.time)}, ${formatDuration(step.after)} after the first step`}
      >
        {before && `+${formatDuration(Math.max(0, step.after - before.after))}`}
      </span>
      <span>
        {text}
        {notes.map((note) => (
          <Fragment key={note.text}>
            {' '}
            <Badge tone={note.tone}>{note.text}</Badge>
          </Fragment>
        ))}
      </span>
      <Button look="link" onClick={() => showFrame(step.row)}>
        Frame {step.frame}
      </Button>
    </li>
  );
}

function Steps({ steps, complete }: RecordJourney): ReactNode {
  const lacks = (wanted: RecordStep['kind']): boolean =>
    complete && !steps.some(({ kind }) => kind === wanted);
  return (
    <>
      {lacks('produced') && <p className="muted">The capture does not show who produced it.</p>}
      <ol>
        {steps.map((step, index) => (
          <Step key={index} step={step} before={steps[index - 1]} />
        ))}
      </ol>
      {lacks('fetched') && <p className="muted">The capture shows no consumer that was given it.</p>}
      {!complete && <p className="tone-warning">Some steps are left out, as it passed too often.</p>}
    </>
  );
}

function Search({ row, line }: RecordPlace): ReactNode {
  const last = useRef<RecordJourney | null>(null);
  const ask = useCallback(async () => {
    // A search from another tab ends this one.
    last.current = (await engine.followRecord({ row, line })) ?? last.current;
    return last.current;
  }, [row, line]);
  const answer = useAnswer(ask, REFRESH);
  if (answer.state === 'failed') return <FieldError message={answer.message} />;
  if (answer.state === 'loading') return <progress aria-label="Following the record" />;
  return answer.value ? (
    <Steps {...answer.value} />
  ) : (
    <p className="muted">Another search took this one's place.</p>
  );
}

export function Journey(place: RecordPlace): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
    <section className="journey" aria-label="Where it went" tabIndex={0}>
      <header>
        <h3>Where it went</h3>
      </header>
      <Search {...place} />
    </section>
  );
}
