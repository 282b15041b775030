import * as z from 'zod/mini';
import type { Json } from '../capture/sasl-facts.ts';
import type { Verdict } from '../diagnosis/connections.ts';
import type { BlindSpot } from '../diagnosis/findings.ts';
import type { Direction } from '../protocol/layout.ts';

const diffSide = z.strictObject({
  /** A frame's id when frames are compared, and otherwise a connection's. */
  id: z.int().check(z.nonnegative()),
  /** In the second capture. */
  other: z.optional(z.boolean()),
  /** The frame as Kaftap sent it on. */
  forwarded: z.optional(z.boolean()),
});

export const diffQuery = z.strictObject({
  /** `versions` compares the API ranges that the brokers of two connections offered. */
  kind: z.enum(['connections', 'frames', 'versions']),
  left: diffSide,
  right: diffSide,
  /** Also counts the differences that any two logins have. */
  strict: z.optional(z.boolean()),
  /** Goes on past the first ordinary response. */
  whole: z.optional(z.boolean()),
});

export type DiffSide = z.infer<typeof diffSide>;
export type DiffQuery = z.infer<typeof diffQuery>;

/** `ignored` is a difference that any two logins have, such as a nonce. `unknown` is a secret that cannot be compared. */
export type DiffState = 'same' | 'different' | 'ignored' | 'unknown';

export interface DiffField {
  /** Such as `Mechanism` or `ApiKeys[Fetch].MaxVersion`. */
  path: string;
  /** Set where a step holds both a request and its response. */
  direction?: Direction;
  state: DiffState;
  /** Safe to print; null where that side lacks the field. */
  left: string | null;
  right: string | null;
  /** Both values in full. Set only where `left` or `right` is shortened. */
  whole?: [string | null, string | null];
  /** Both values, as `--json` prints them. Set only where they differ. */
  values?: [Json, Json];
  note?: string;
}

export interface DiffCell {
  text: string;
  tone: 'plain' | 'ok' | 'failed' | 'absent';
  raw?: boolean;
  /** The step's `Row.row` in its own capture. */
  row?: number;
}

export interface DiffStep {
  name: string;
  left: DiffCell;
  right: DiffCell;
  /** `different` or `ignored` when only one side took the step, or they ended it differently. */
  own: DiffState;
  /** This is the step at which one side fails or stops while the other goes on. */
  parts: boolean;
  fields: DiffField[];
}

export interface DiffHeading {
  /** Such as "#7 billing-worker". */
  title: string;
  outcome: 'worked' | 'failed' | 'undecided' | null;
}

export interface Diff {
  left: DiffHeading;
  right: DiffHeading;
  steps: DiffStep[];
  /** The count of all differences, including those past the limit on listed fields. */
  differences: number;
  /** What the comparison leaves out. */
  notes: string[];
  /** What the captures of both sides could not see, if anything. `notes` says the same in words. */
  blindSpots?: BlindSpot[];
}

export interface DiffChoice {
  side: DiffSide;
  title: string;
  verdict: Verdict;
}

export interface DiffChoices {
  /** The second capture's name. */
  other: string | null;
  /** Those of the current capture come first. */
  connections: DiffChoice[];
  /** For each broker, the last connection on which it listed its versions. */
  brokers: DiffChoice[];
}
