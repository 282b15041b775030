import './detail.css';
import { type ReactNode, useCallback } from 'react';
import type { EventDetail, RowDetail } from '../../../../shared/describe/frame-detail.ts';
import { NO_CONNECTION } from '../../../../shared/describe/rows.ts';
import { printable } from '../../../../shared/format.ts';
import { engine } from '../../../state/engine/connection.ts';
import { selectRow } from '../../../state/selection.ts';
import { useAnswer } from '../../../state/use-answer.ts';
import { FactList } from '../../../ui/fact-list.tsx';
import { onEscape } from '../../../ui/list-navigation.ts';
import { Placeholder, Unanswered } from '../../../ui/placeholder.tsx';
import { formatClock } from '../../../ui/text.ts';
import { ConnectionLink } from './connection-link.tsx';
import { CopyButtons } from './copy-buttons.tsx';
import { FrameDetails } from './frame-detail.tsx';

const REFRESH_MS = 500;

/** Whether the details are final. Only those of a request that still awaits its response can change. */
function isSettled(detail: RowDetail | null): boolean {
  if (detail?.kind !== 'frame') return detail !== null;
  return (
    detail.direction === 'response' ||
    detail.partner !== null ||
    detail.labels.includes('no-response-expected')
  );
}

function EventDetails({ event }: { event: EventDetail }): ReactNode {
  return (
    <div className="detail-header detail-event">
      <div className="detail-title">
        <h2 className={event.failed ? 'tone-error' : undefined}>{printable(event.title)}</h2>
        <CopyButtons hasBytes={false} />
      </div>
      <p className="muted">
        {event.connection !== NO_CONNECTION && (
          <>
            On <ConnectionLink connection={event.connection} /> ·{' '}
          </>
        )}
        {formatClock(event.time)}
      </p>
      {/* A change of options has its facts for a summary. */}
      {(event.connection !== NO_CONNECTION || event.facts.length === 0) && <p>{event.summary}</p>}
      <FactList facts={event.facts} />
    </div>
  );
}

function RowDetails({ row }: { row: number }): ReactNode {
  const answer = useAnswer(
    useCallback(() => engine.rowDetail(row), [row]),
    { afterMs: REFRESH_MS, settled: isSettled },
  );
  if (answer.state !== 'ready') return <Unanswered answer={answer} title="This frame could not be read" />;
  const detail = answer.value;
  if (!detail) return <Placeholder title="This row is not in the capture" />;
  return detail.kind === 'frame' ? <FrameDetails frame={detail} /> : <EventDetails event={detail} />;
}

export function DetailPane({ row }: { row: number }): ReactNode {
  return (
    <section className="detail column" aria-label="Details" onKeyDown={onEscape(() => selectRow(null))}>
      <RowDetails row={row} />
    </section>
  );
}
