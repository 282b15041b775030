import './detail.css';
import { MousePointerClick } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import type { EventDetail, RowDetail } from '../../shared/api/frame-detail.ts';
import { printable } from '../../shared/format.ts';
import { useSelection } from '../capture/selection.ts';
import { formatClock } from '../text/clock.ts';
import { engine } from '../transport/connection.ts';
import { useAnswer } from '../transport/use-answer.ts';
import { FactList } from '../widgets/fact-list.tsx';
import { Failure, Loading, Placeholder } from '../widgets/placeholder.tsx';
import { FrameDetails } from './frame-detail.tsx';

const REFRESH_MS = 500;

/** Only a request that still awaits its response can gain anything. */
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
    <div className="detail-header">
      <h2 className={event.failed ? 'tone-error' : undefined}>{printable(event.title)}</h2>
      <p className="muted">
        Connection #{event.connection} · {formatClock(event.time)}
      </p>
      <p>{event.summary}</p>
      <FactList facts={event.facts} />
    </div>
  );
}

function RowDetails({ row }: { row: number }): ReactNode {
  const answer = useAnswer(
    useCallback(() => engine.rowDetail(row), [row]),
    { afterMs: REFRESH_MS, settled: isSettled },
  );
  if (answer.state === 'loading') return <Loading />;
  if (answer.state === 'failed')
    return <Failure title="This frame could not be read" message={answer.message} />;
  const detail = answer.value;
  if (!detail) return <Placeholder title="This row is not in the capture" />;
  return detail.kind === 'frame' ? <FrameDetails frame={detail} /> : <EventDetails event={detail} />;
}

export function DetailPane(): ReactNode {
  const row = useSelection((state) => state.row);
  return (
    <section className="detail column" aria-label="Details">
      {row === null ? (
        <Placeholder icon={<MousePointerClick />} title="No frame selected">
          <p>Select one to see its fields and bytes.</p>
        </Placeholder>
      ) : (
        <RowDetails row={row} />
      )}
    </section>
  );
}
