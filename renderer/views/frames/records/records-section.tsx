// biome-ignore-all lint/a11y/useFocusableInteractive: the list holds the focus, by aria-activedescendant
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the list reads the keys
import './records.css';
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useState } from 'react';
import type { FrameDetail } from '../../../../shared/describe/frame-detail.ts';
import type { RecordPage } from '../../../../shared/records/record-lines.ts';
import { copyValue } from '../../../components/record/copy-value.ts';
import { ProblemBadge, SelectedRecord } from '../../../components/record/selected-record.tsx';
import { engine } from '../../../state/engine/connection.ts';
import { showRecord, useSelectedRecord } from '../../../state/records.ts';
import { useAnswer } from '../../../state/use-answer.ts';
import { Button } from '../../../ui/button.tsx';
import { takeCopyKey } from '../../../ui/keys.tsx';
import { Failure, Loading, Placeholder } from '../../../ui/placeholder.tsx';
import { indexAfterKey } from '../../../ui/scroll-geometry.ts';
import { useVirtualRows, VirtualScroller } from '../../../ui/virtual-rows.tsx';

const LINE_HEIGHT = 22;
/** Lines are fetched from a multiple of this, with as many to spare on each side. */
const SPARE_LINES = 32;
const REFRESH_MS = 500;
const NO_LINES: RecordPage = { total: 0, searched: 0, start: 0, lines: [] };

/** Produced records get theirs from the response. */
function hasOffsets({ lines }: RecordPage): boolean {
  return lines.every((line) => line.kind === 'batch' || line.offset !== '');
}

function Line({ line }: { line: RecordPage['lines'][number] }): ReactNode {
  if (line.kind === 'batch') {
    return (
      <>
        <strong className="clipped">{line.place}</strong> <ProblemBadge line={line} />{' '}
        <span className="record-rest clipped muted">{line.summary}</span>
      </>
    );
  }
  return (
    <>
      <span className="record-offset muted">{line.offset}</span>{' '}
      {line.key !== null && <span className="record-key clipped">{line.key}</span>}{' '}
      <span className="record-rest clipped">{line.value}</span>
    </>
  );
}

function NoRecords({ frame }: { frame: FrameDetail }): ReactNode {
  if (frame.labels.includes('records-dropped') || frame.labels.includes('not-kept')) {
    return (
      <Placeholder title="The records were not kept">
        <p>They were relayed whole, but this capture leaves their contents out.</p>
      </Placeholder>
    );
  }
  if (frame.labels.includes('masked'))
    return <Placeholder title="The records are masked, as they may hold secrets" />;
  return <Placeholder title="No records in this frame" />;
}

export function RecordsSection({ frame }: { frame: FrameDetail }): ReactNode {
  const [range, setRange] = useState({ start: 0, count: 3 * SPARE_LINES });
  const [chosen, setChosen] = useState<number>();
  const answer = useAnswer(
    useCallback(() => engine.records(frame.row, range.start, range.count), [frame.row, range]),
    { partial: ({ searched }) => searched < 1, afterMs: REFRESH_MS, settled: hasOffsets },
  );
  const { total, searched, start, lines } = answer.state === 'ready' ? answer.value : NO_LINES;
  const rows = useVirtualRows({ count: total, rowHeight: LINE_HEIGHT });
  const wanted = {
    start: Math.max(0, Math.floor(rows.first / SPARE_LINES) - 1) * SPARE_LINES,
    count: Math.max(range.count, rows.pageRows + 3 * SPARE_LINES),
  };
  if (wanted.start !== range.start || wanted.count !== range.count) setRange(wanted);
  const fromList = useSelectedRecord(({ place }) => (place?.row === frame.row ? place.line : undefined));
  if (chosen === undefined && total > (fromList ?? 0))
    setChosen(fromList ?? (lines[1]?.kind === 'record' ? 1 : 0));
  const { reveal } = rows;
  useEffect(() => {
    if (chosen !== undefined) reveal(chosen);
  }, [chosen, reveal]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (chosen !== undefined && lines[chosen - start]?.kind !== 'batch' && takeCopyKey(event))
      void copyValue({ row: frame.row, line: chosen });
    const next = indexAfterKey(event.key, chosen ?? 0, total, rows.pageRows);
    if (next === null) return;
    event.preventDefault();
    setChosen(next);
    reveal(next);
  };

  return (
    <>
      {answer.state === 'failed' && (
        <Failure title="The records could not be read" message={answer.message} />
      )}
      {answer.state === 'loading' && <Loading />}
      {total === 0 && searched === 1 && <NoRecords frame={frame} />}
      {total > 0 && searched < 1 && (
        <progress className="record-progress" value={searched} aria-label="Reading batches" />
      )}
      <VirtualScroller
        rows={rows}
        role="listbox"
        className="record-list mono"
        style={{ flexBasis: Math.min(total, 2) * LINE_HEIGHT, maxHeight: total * LINE_HEIGHT }}
        aria-label="Records"
        aria-activedescendant={rows.indexes.includes(chosen ?? -1) ? `record-${chosen}` : undefined}
        hidden={total === 0}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        {rows.indexes.map((index) => {
          const line = lines[index - start];
          return (
            <div
              key={index}
              id={`record-${index}`}
              role="option"
              className="record-line"
              style={{ height: LINE_HEIGHT }}
              aria-selected={index === chosen}
              aria-posinset={index + 1}
              aria-setsize={total}
              onClick={() => setChosen(index)}
            >
              {line && <Line line={line} />}
            </div>
          );
        })}
      </VirtualScroller>
      {chosen !== undefined && (
        <SelectedRecord row={frame.row} line={chosen} fetched={frame.direction === 'response'}>
          <p>
            <Button look="link" onClick={() => showRecord({ row: frame.row, line: chosen })}>
              Follow this record
            </Button>
          </p>
        </SelectedRecord>
      )}
    </>
  );
}
