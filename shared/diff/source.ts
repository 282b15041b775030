import type { RecordedFrame } from '../conversation/frame.ts';
import type { RowEvent } from '../describe/events.ts';
import type { TopicNames } from '../describe/subjects.ts';
import type { Casebook } from '../diagnosis/casebook.ts';
import type { Story } from '../diagnosis/story.ts';

/** What a comparison reads of a capture. */
export interface DiffSource {
  topics: TopicNames;
  casebook: Casebook;
  index: { partner: ArrayLike<number>; rowOfFrame(id: number): number };
  story(connection: number): Story | undefined;
  rowsOf(connection: number): Iterable<number>;
  frameAt(row: number): RecordedFrame | undefined;
  eventAt(row: number): RowEvent | undefined;
}

export interface Connection {
  source: DiffSource;
  story: Story;
}
