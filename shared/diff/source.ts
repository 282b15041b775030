import type { RecordedFrame } from '../capture/frame.ts';
import type { RowEvent } from '../describe/events.ts';
import type { Diagnoser } from '../diagnosis/diagnoser/diagnoser.ts';
import type { ConnectionHistory } from '../diagnosis/history.ts';
import type { TopicNames } from '../protocol/subjects.ts';

/** What a comparison reads of a capture. */
export interface DiffSource {
  topics: TopicNames;
  diagnoser: Diagnoser;
  index: { partner: ArrayLike<number>; rowOfFrame(id: number): number; isFailed(row: number): boolean };
  history(connection: number): ConnectionHistory | undefined;
  rowsOf(connection: number): Iterable<number>;
  frameAt(row: number): RecordedFrame | undefined;
  eventAt(row: number): RowEvent | undefined;
}

export interface Connection {
  source: DiffSource;
  history: ConnectionHistory;
}
