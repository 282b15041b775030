import './selected-record.css';
import { type ReactNode, useCallback } from 'react';
import type { RecordPlace } from '../../../shared/api/record-list.ts';
import { counted, printable } from '../../../shared/format.ts';
import { offsetText } from '../../../shared/records/fate.ts';
import type { BatchLine, RecordDetail } from '../../../shared/records/record-lines.ts';
import { engine } from '../../state/engine/connection.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Badge } from '../../ui/badge.tsx';
import { FactList } from '../../ui/fact-list.tsx';
import { FieldError } from '../../ui/field.tsx';
import { TopicFormats } from '../formats/topic-formats.tsx';
import { PayloadView } from './payload-view.tsx';

const MAX_LISTED_HEADERS = 100;

const PROBLEMS = {
  corrupt: { tone: 'error', text: 'corrupt' },
  'too-large': { tone: 'warning', text: 'too large' },
  partial: { tone: 'neutral', text: 'cut short' },
} as const;

export function ProblemBadge({ line: { problem } }: { line: BatchLine }): ReactNode {
  if (!problem) return null;
  const { tone, text } = PROBLEMS[problem.kind];
  return (
    <Badge tone={tone} hint={problem.message}>
      {text}
    </Badge>
  );
}

function BatchFacts({ batch, fetched }: { batch: BatchLine; fetched: boolean }): ReactNode {
  const { place, summary, problem } = batch;
  const normal = fetched && problem?.kind === 'partial';
  return (
    <>
      {problem && !normal && <FieldError message={`${problem.message}.`} />}
      {normal && (
        <p>
          {problem.message}. A broker stops at the size that the client asked for, and the client fetches this
          batch again.
        </p>
      )}
      <FactList
        facts={[
          { name: 'Partition', value: place },
          { name: 'Batch', value: summary },
        ]}
      />
    </>
  );
}

interface RecordProps {
  row: number;
  line: number;
  record: RecordDetail;
}

function RecordFacts({ record, ...at }: RecordProps): ReactNode {
  const { place, offset, fate, time, logAppendTime, marker, key, value, headers } = record;
  const facts = [
    { name: 'Place', value: `${place}, ${fate ? offsetText(fate) : `offset ${offset}`}` },
    {
      name: logAppendTime ? 'Append time' : 'Time',
      value: time === null ? 'none' : new Date(time).toISOString(),
    },
    ...(marker ? [{ name: 'Marker', value: marker }] : []),
  ];
  return (
    <>
      <FactList facts={facts} />
      {!marker && (
        <>
          <PayloadView {...at} place="value" title="Value" payload={value} />
          <PayloadView {...at} place="key" title="Key" payload={key} />
          <TopicFormats topic={record.topic} />
          {headers.slice(0, MAX_LISTED_HEADERS).map((header, index) => (
            <PayloadView
              key={index}
              {...at}
              place={index}
              title={`Header ${printable(header.key, 100)}`}
              payload={header.value}
            />
          ))}
          {headers.length > MAX_LISTED_HEADERS && (
            <p className="muted">{counted(headers.length - MAX_LISTED_HEADERS, 'more header')}, not listed</p>
          )}
        </>
      )}
    </>
  );
}

/** Only the offset of a record that awaits its response, and the end of its transaction, can still come. */
const REFRESH = {
  afterMs: 500,
  settled: (detail: RecordDetail | BatchLine | null): boolean =>
    detail?.kind !== 'record' || (detail.fate?.outcome !== 'unanswered' && !detail.transactional),
};

interface SelectedProps extends RecordPlace {
  fetched: boolean;
  /** Shown above a record, but not above a batch or a transaction's marker. */
  children?: ReactNode;
}

export function SelectedRecord({ row, line, fetched, children }: SelectedProps): ReactNode {
  const answer = useAnswer(
    useCallback(() => engine.recordDetail(row, line), [row, line]),
    REFRESH,
  );
  const detail = answer.state === 'ready' ? answer.value : null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
    <section className="selected-record" aria-label="Selected record" tabIndex={0}>
      {answer.state === 'failed' && <FieldError message={answer.message} />}
      {detail?.kind === 'batch' && <BatchFacts batch={detail} fetched={fetched} />}
      {detail?.kind === 'record' && !detail.marker && children}
      {detail?.kind === 'record' && <RecordFacts row={row} line={line} record={detail} />}
    </section>
  );
}
