// What consumers read in one cluster, as the wire shows it.
//
// - A *position* is where one client stands in one partition, with the watermarks that it was last told.
// - A *fetcher* is one connection's run of Fetches. In a *session* (KIP-227) both sides leave out the partitions in
//   which nothing changed, so the fetcher remembers them.
// Clients are told apart by their client id. An offset that the wire has not shown is -1.
import type { SessionNote } from '../../describe/summary.ts';
import { MAX_FOLLOWED_PARTITIONS, MAX_OPEN_HISTORIES } from '../../limits.ts';
import type { ConnectionHistory } from '../history.ts';

/** A frame, with its connection. */
export interface Mark {
  id: number;
  time: number;
  history: ConnectionHistory;
}

/** From the first frame that showed something to the latest. */
export interface Period {
  first: Mark;
  last: Mark;
}

/** The connections of these frames, each once. */
export function connectionsOf(first: Mark, ...later: Mark[]): [ConnectionHistory, ...ConnectionHistory[]] {
  const others = new Set(later.map(({ history }) => history));
  others.delete(first.history);
  return [first.history, ...others];
}

/** A `read_committed` consumer's wait at one last stable offset. */
interface Stall extends Period {
  offset: number;
  highWatermark: number;
  ended?: Mark;
}

export interface OutOfRange extends Period {
  offset: number;
  /** Where the client fetched next (-1 if a gap hides it), and the log's bounds in the answer. */
  reset?: { mark: Mark; offset: number; logStartOffset: number; highWatermark: number };
}

interface Refetch extends Period {
  offset: number;
  count: number;
}

export interface Position {
  reader: Reader;
  /** Its id, when no frame gave its name. */
  topic: string;
  partition: number;
  /** That of the latest Fetch: the next record that the client wants. */
  offset: number;
  highWatermark: number;
  lastStableOffset: number;
  logStartOffset: number;
  /** The latest Fetch request and response that named the partition, or 0. */
  requestId: number;
  responseId: number;
  /** The group had no committed offset when the client last asked, and it has not fetched since. */
  uncommitted?: { group: string; mark: Mark };
  /** What ListOffsets has answered since: for the end of the log, and for anything else. */
  listed?: { end?: { offset: number; mark: Mark }; other?: number };
  /** It began at the end of the log for want of a committed offset, and has not moved. */
  startAtEnd?: { group: string; offset: number; frames: Mark[] };
  /** The wait that goes on, and the latest that was long enough to report. */
  stall?: Stall;
  longStall?: Stall;
  outOfRange?: OutOfRange;
  /** The connection that last got records from this offset, or 0. */
  servedOn: number;
  /** Answers that bring those same records again, and the latest such run that was long enough to report. */
  refetch?: Refetch;
  longRefetch?: Refetch;
}

/** One client's reading of one topic. */
export interface Reader {
  topic: string;
  positions: Map<number, Position>;
  /** The answers that came before the first record. */
  wait?: Period;
  firstRecord?: Mark;
  /** A position has advanced, so records came even if the capture lacks them. */
  moved?: boolean;
}

/** One client's requests for a topic that the cluster did not have. */
export interface Absence extends Period {
  count: number;
  /** The request let the broker create the topic. */
  mayCreate: boolean;
  found?: Mark;
}

export interface Topic {
  /** The latest Metadata that named it had it. */
  exists: boolean;
  /** The capture shows a CreateTopics for it, or which client deleted it. */
  createdOnPurpose?: boolean;
  deletedBy?: string;
  /** Both by client. */
  readers: Map<string, Reader>;
  absences: Map<string, Absence>;
}

/** Like requests in quick succession on one connection. */
interface Burst extends Period {
  count: number;
}

/** The first burst that was quick and long enough to report. */
export interface Storm extends Burst {
  kind: 'metadata' | 'fetch';
  /** Of an empty Fetch. */
  maxWaitMs: number;
  minBytes: number;
  /** When the loop was last seen, and the connection's latest request of that kind, however slow. */
  lastTime: number;
  latestTime: number;
}

export interface Fetcher {
  client: string;
  /** The partitions that the latest request is for, named in it or not, by their reader. */
  members: Map<Reader, Set<Position>>;
  /** Those of the latest request, in its order, if it was a full one. Without a session, the next lists the same. */
  listed: Position[] | undefined;
  /** The reader that was looked up last. */
  reader: Reader | undefined;
  /** Whether `members` is whole: the capture has every frame since the last full request. */
  complete: boolean;
  /** Whether the members or their offsets have changed since the latest note. */
  changed: { topics: boolean; offsets: boolean };
  stalled: Set<Position>;
  epoch: number;
  /** The request that awaits its answer. */
  pending?: { id: number; readCommitted: boolean; maxWaitMs: number; minBytes: number };
}

/** What is kept of an open connection. */
export interface Link {
  fetcher?: Fetcher;
  bursts: Partial<Record<Storm['kind'], Burst>>;
  storms: Partial<Record<Storm['kind'], Storm>>;
  /** The topics of its latest Metadata. */
  metadataKey?: string;
}

export interface Consumption {
  topics: Map<string, Topic>;
  /** How many there are of each. At the limit, those that are known are still followed. */
  counts: Record<'topics' | 'positions' | 'absences', number>;
  /** By client, the frame in which it last created a topic. */
  lastCreation: Map<string, number>;
  links: Map<ConnectionHistory, Link>;
  /** By connection, in the order of their frames. */
  sessionNotes: Map<number, SessionNote[]>;
  noteCount: number;
  storms: Storm[];
  /** Some traffic of this cluster is missing. */
  gap: boolean;
}

export function newConsumption(): Consumption {
  return {
    topics: new Map(),
    counts: { topics: 0, positions: 0, absences: 0 },
    lastCreation: new Map(),
    links: new Map(),
    sessionNotes: new Map(),
    noteCount: 0,
    storms: [],
    gap: false,
  };
}

/** Counts one more of a kind, unless that is at its limit. */
export function takeRoom({ counts }: Consumption, kind: keyof Consumption['counts']): boolean {
  if (counts[kind] >= MAX_FOLLOWED_PARTITIONS) return false;
  counts[kind]++;
  return true;
}

export function topicOf(state: Consumption, name: string): Topic | undefined {
  if (!state.topics.has(name) && takeRoom(state, 'topics'))
    state.topics.set(name, { exists: false, readers: new Map(), absences: new Map() });
  return state.topics.get(name);
}

/** Where a client stands in a partition. `client` is the `clientName` of any of its connections. */
export function findPosition(
  state: Consumption,
  client: string,
  topic: string,
  partition: number,
): Position | undefined {
  return state.topics.get(topic)?.readers.get(client)?.positions.get(partition);
}

/** Creates the position on first use. Undefined at the limit. */
export function positionOf(
  state: Consumption,
  client: string,
  topic: string,
  partition: number,
): Position | undefined {
  const known = findPosition(state, client, topic, partition);
  const readers = known ? undefined : topicOf(state, topic)?.readers;
  if (!readers || !takeRoom(state, 'positions')) return known;
  const reader = readers.get(client) ?? { topic, positions: new Map() };
  const position: Position = {
    reader,
    topic,
    partition,
    offset: -1,
    highWatermark: -1,
    lastStableOffset: -1,
    logStartOffset: -1,
    requestId: 0,
    responseId: 0,
    uncommitted: undefined,
    listed: undefined,
    startAtEnd: undefined,
    stall: undefined,
    longStall: undefined,
    outOfRange: undefined,
    servedOn: 0,
    refetch: undefined,
    longRefetch: undefined,
  };
  readers.set(client, reader);
  reader.positions.set(partition, position);
  return position;
}

export function linkOf(state: Consumption, history: ConnectionHistory): Link {
  const known = state.links.get(history);
  if (known) return known;
  const link: Link = { bursts: {}, storms: {} };
  if (!history.close && state.links.size < MAX_OPEN_HISTORIES) state.links.set(history, link);
  return link;
}

export function lengthOf({ first, last }: Period): number {
  return last.time - first.time;
}

/** Where both know a client's reading of a topic, that of `one` is kept. */
export function joinConsumption(one: Consumption, other: Consumption): Consumption {
  for (const [name, topic] of other.topics) {
    const known = one.topics.get(name) ?? topic;
    one.topics.set(name, {
      exists: known.exists || topic.exists,
      createdOnPurpose: known.createdOnPurpose ?? topic.createdOnPurpose,
      deletedBy: known.deletedBy ?? topic.deletedBy,
      readers: new Map([...topic.readers, ...known.readers]),
      absences: new Map([...topic.absences, ...known.absences]),
    });
  }
  for (const [client, id] of other.lastCreation)
    one.lastCreation.set(client, Math.max(id, one.lastCreation.get(client) ?? 0));
  for (const [history, link] of other.links) {
    if (link.fetcher) Object.assign(link.fetcher, { listed: undefined, reader: undefined });
    one.links.set(history, link);
  }
  for (const [connection, notes] of other.sessionNotes) one.sessionNotes.set(connection, notes);
  for (const kind of ['topics', 'positions', 'absences'] as const) one.counts[kind] += other.counts[kind];
  one.noteCount += other.noteCount;
  one.storms.push(...other.storms);
  one.gap ||= other.gap;
  return one;
}
