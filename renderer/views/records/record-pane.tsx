import { type ReactNode, useCallback } from 'react';
import type { FoundRecord, RecordPlace } from '../../../shared/api/record-list.ts';
import { pointBelow } from '../../components/filter/filter-by-this.ts';
import { offerRecordFilters } from '../../components/filter/record-filters.ts';
import { SelectedRecord } from '../../components/record/selected-record.tsx';
import { engine } from '../../state/engine/connection.ts';
import { selectRecord, showRecords } from '../../state/records.ts';
import { selectScope } from '../../state/selection.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Button } from '../../ui/button.tsx';
import { onEscape } from '../../ui/list-navigation.ts';
import { Placeholder, Unanswered } from '../../ui/placeholder.tsx';
import { formatClock } from '../../ui/text.ts';
import { Journey } from './journey.tsx';
import { showFrame } from './show-frame.ts';

function followKey(filter: string): void {
  selectScope({});
  showRecords(filter);
}

function Found({ record }: { record: FoundRecord }): ReactNode {
  const { row, line, frame, direction, client, connection, time, keyFilter } = record;
  return (
    <>
      <header>
        <h2>
          {direction === 'produced' ? 'Produced' : 'Fetched'} by {client || `connection ${connection}`}
        </h2>
        <span className="muted">{formatClock(time)}</span>
        <Button look="link" title="Show its frame (Enter)" onClick={() => showFrame(row)}>
          Frame {frame}
        </Button>
        <div>
          {keyFilter && (
            <Button
              title="List the records with this key, in every topic"
              onClick={() => followKey(keyFilter)}
            >
              Follow this key
            </Button>
          )}
          <Button
            aria-haspopup="menu"
            onClick={(event) => offerRecordFilters(record, pointBelow(event.currentTarget))}
          >
            Filter by this…
          </Button>
        </div>
      </header>
      <div className="record-parts">
        <SelectedRecord row={row} line={line} fetched={direction === 'fetched'} />
        <Journey key={`${row} ${line}`} row={row} line={line} />
      </div>
    </>
  );
}

export function RecordPane({ place }: { place: RecordPlace }): ReactNode {
  const answer = useAnswer(useCallback(() => engine.foundRecord(place), [place]));
  return (
    <section
      className="record-pane column"
      aria-label="Details"
      onKeyDown={onEscape(() => selectRecord(null))}
    >
      {answer.state !== 'ready' ? (
        <Unanswered answer={answer} title="This record could not be read" />
      ) : answer.value ? (
        <Found record={answer.value} />
      ) : (
        <Placeholder title="This record is not in the capture" />
      )}
    </section>
  );
}
