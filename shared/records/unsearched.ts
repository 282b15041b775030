import { counted } from '../format.ts';

/** How many frames may hold a match that a search could not see, by the reason. */
export interface Unsearched {
  notKept: number;
  /** The frame is malformed, or one of its batches is corrupt or too large. */
  unreadable: number;
  /** A key or value needs a schema that is missing or does not fit. */
  undecoded: number;
}

export const ALL_SEARCHED: Unsearched = { notKept: 0, unreadable: 0, undecoded: 0 };

/** One clause for each reason, such as "the records of 3 frames were not kept in this capture". */
export function unsearchedClauses({ notKept, unreadable, undecoded }: Unsearched): string[] {
  return [
    notKept > 0 && `the records of ${counted(notKept, 'frame')} were not kept in this capture`,
    unreadable > 0 && `${counted(unreadable, 'frame has', 'frames have')} records that cannot be read`,
    undecoded > 0 && `${counted(undecoded, 'frame has', 'frames have')} records that no known schema decodes`,
  ].filter((clause) => clause !== false);
}

export function unsearchedSentences(unsearched: Unsearched): string[] {
  return unsearchedClauses(unsearched).map(
    (clause) => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`,
  );
}
