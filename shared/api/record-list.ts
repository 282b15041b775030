// The records of a whole capture as one list, and the way that one of them went.
import type { FilterTerm, RowQuery } from '../describe/rows.ts';
import type { RecordFate } from '../records/fate.ts';
import type { Unsearched } from '../records/unsearched.ts';

/** A record's frame, and its line there: the arguments of `recordDetail` and `payloadText`. */
export interface RecordPlace {
  row: number;
  line: number;
}

/** Its texts are safe to print, and cut to a line's length. */
export interface ListedRecord extends RecordPlace, RecordFate {
  frame: number;
  /** When its frame passed, in milliseconds since the epoch. */
  time: number;
  direction: 'produced' | 'fetched';
  connection: number;
  client: string;
  topic: string;
  partition: number;
  key: string | null;
  value: string;
}

export interface RecordListPage {
  /** Records that match the query so far. */
  total: number;
  /** The share of the capture searched so far, from 0 to 1. Ask again while it is below 1. */
  searched: number;
  unsearched: Unsearched;
  start: number;
  records: ListedRecord[];
}

export interface FoundRecord extends ListedRecord {
  /** What "filter by this" offers. */
  terms: FilterTerm[];
  /** The filter that follows its key across topics. Null without a key, or for a very long one. */
  keyFilter: string | null;
}

export type StepFacts =
  | {
      kind: 'produced';
      /** `likely` where no producer id proves that an equal record is the same one. */
      resend: 'certain' | 'likely' | null;
      outcome: RecordFate['outcome'];
    }
  | { kind: 'acknowledged'; offset: string | null }
  | { kind: 'failed'; error: string; injected: boolean }
  | { kind: 'transaction-ended'; committed: boolean }
  | {
      kind: 'fetched';
      offset: string;
      /** A Fetch names no group, so this is null unless its client id belongs to just one. */
      group: string | null;
      /** The same group or consumer was given it before, at this offset or another. */
      again: boolean;
      aborted: boolean;
      /** It is aborted and the consumer reads only what is committed, so the application never sees it. */
      dropped: boolean;
    }
  | {
      /** A group's first commit past the record, and its first that failed. */
      kind: 'committed';
      group: string;
      offset: string;
      /** `unconfirmed`: no response, or no end of its transaction, was seen. */
      result: 'ok' | 'unconfirmed' | 'aborted' | 'failed';
      error: string | null;
    }
  | {
      kind: 'share-acknowledged';
      group: string;
      type: 'gap' | 'accept' | 'release' | 'reject' | 'renew' | 'unknown';
      error: string | null;
    };

/** Its texts are safe to print. */
export type RecordStep = StepFacts & {
  row: number;
  frame: number;
  time: number;
  /** An injected fault kept its frame from the other side. */
  withheld: boolean;
  /** Milliseconds since the first step. */
  after: number;
  connection: number;
  client: string;
};

export interface RecordJourney {
  /** In the capture's order, and all within the record's cluster. */
  steps: RecordStep[];
  /** False if some were left out, as the record or its like passed too often. */
  complete: boolean;
}

export interface RecordListApi {
  /** A negative `start` asks for the last `count` records. `from` and `until` are rows of the frame list. */
  recordList(query: RowQuery, start: number, count: number): Promise<RecordListPage>;
  /** Null, here and below, if there is no such record. */
  foundRecord(place: RecordPlace): Promise<FoundRecord | null>;
  /** Reads the whole capture anew at each call. A later call ends an earlier one, which then gives null. */
  followRecord(place: RecordPlace): Promise<RecordJourney | null>;
  /** The matches as the `record` lines of `show --records --json`. Rejects past `MAX_COPIED_RECORD_BYTES`. */
  recordsJson(query: RowQuery): Promise<{ text: string; records: number }>;
}
