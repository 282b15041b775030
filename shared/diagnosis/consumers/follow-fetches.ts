// Keeps positions, watermarks and sessions up to date from Fetch requests and their answers.

import type { RecordedFrame } from '../../capture/frame.ts';
import type { SessionNote } from '../../describe/summary.ts';
import { MAX_SESSION_NOTES } from '../../limits.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import {
  type FetchedPartition,
  type FetchRequest,
  scanFetchRequest,
  scanFetchResponse,
} from '../../protocol/scan-fetch.ts';
import type { TopicNames } from '../../protocol/subjects.ts';
import type { Exchange, LazyFrame } from '../analyser.ts';
import { type ConnectionHistory, clientName } from '../history.ts';
import { countRequest } from './request-storm.ts';
import {
  type Consumption,
  type Fetcher,
  type Link,
  lengthOf,
  type Mark,
  type Position,
  positionOf,
  type Reader,
} from './state.ts';

/** A shorter wait for a transaction, or for a first record, is ordinary. */
export const LONG_WAIT_MS = 4000;
/** Fewer answers with the same records may be a retry that works, or a seek. */
const STUCK_REFETCHES = 4;

function newFetcher(client: string): Fetcher {
  return {
    client,
    members: new Map(),
    listed: undefined,
    reader: undefined,
    complete: false,
    changed: { topics: true, offsets: true },
    stalled: new Set(),
    epoch: -1,
    pending: undefined,
  };
}

/** A missing frame may have changed any of the session's partitions or watermarks. */
function loseTrack(fetcher: Fetcher): void {
  for (const positions of fetcher.members.values())
    for (const position of positions) position.lastStableOffset = -1;
  startOver(fetcher, false);
}

function startOver(fetcher: Fetcher, complete: boolean): void {
  fetcher.members = new Map();
  fetcher.listed = undefined;
  fetcher.stalled.clear();
  fetcher.complete = complete;
  fetcher.changed.topics = true;
}

/** A Fetch lists its partitions by topic, and mostly has the topic of the one before. */
function positionIn(
  state: Consumption,
  fetcher: Fetcher,
  topic: string,
  partition: number,
): Position | undefined {
  if (fetcher.reader?.topic !== topic) fetcher.reader = state.topics.get(topic)?.readers.get(fetcher.client);
  return fetcher.reader?.positions.get(partition);
}

/** Whether a full request is for the same partitions as the one before it, in the same order. */
function repeats({ listed, epoch }: Fetcher, request: FetchRequest, names: TopicNames): boolean {
  const { sessionEpoch, partitions, forgotten } = request;
  if (sessionEpoch !== epoch || listed?.length !== partitions.length || forgotten.length > 0) return false;
  let index = 0;
  for (const { topic, partition } of partitions) {
    const position = listed[index++];
    if (position?.partition !== partition || position.topic !== names.nameOf(topic)) return false;
  }
  return true;
}

function moveTo(state: Consumption, position: Position, offset: number, mark: Mark): void {
  const { uncommitted, listed, outOfRange } = position;
  if (position.startAtEnd && position.startAtEnd.offset !== offset) position.startAtEnd = undefined;
  if (uncommitted) {
    // Sarama asks for the end of the log in any case, so only the offset that is fetched tells.
    if (listed?.end?.offset === offset)
      position.startAtEnd = {
        group: uncommitted.group,
        offset,
        frames: [uncommitted.mark, listed.end.mark, mark],
      };
    position.uncommitted = undefined;
  }
  // After a gap, the client may have read on from where it was reset to.
  if (outOfRange && !outOfRange.reset && offset !== outOfRange.offset) {
    const known = !state.gap || listed?.end?.offset === offset || listed?.other === offset;
    outOfRange.reset = { mark, offset: known ? offset : -1, logStartOffset: -1, highWatermark: -1 };
  }
  if (position.offset >= 0 && offset > position.offset) position.reader.moved = true;
  if (offset !== position.offset) position.servedOn = 0;
  position.offset = offset;
  position.requestId = mark.id;
}

export function readFetchRequest(
  state: Consumption,
  link: Link,
  { frame, range }: LazyFrame,
  history: ConnectionHistory,
  names: TopicNames,
): void {
  link.fetcher ??= newFetcher(clientName(history));
  const { fetcher } = link;
  const request = scanFetchRequest(range, frame.version);
  if (!request || request.fromReplica) return;
  const { sessionEpoch, readCommitted, maxWaitMs, minBytes } = request;
  const mark = { id: frame.id, time: frame.time, history };
  if (repeats(fetcher, request, names)) moveListed(state, fetcher, request, mark);
  else changeMembers(state, fetcher, request, mark, names);
  fetcher.epoch = sessionEpoch;
  fetcher.pending = { id: frame.id, readCommitted, maxWaitMs, minBytes };
  if (sessionEpoch === 0 || (sessionEpoch > 0 && fetcher.changed.topics))
    addNote(state, fetcher, frame, undefined);
  else if (sessionEpoch < 0 && state.sessionNotes.get(frame.connection)?.at(-1)?.topics.length)
    addNote(state, newFetcher(fetcher.client), frame, undefined);
}

function moveListed(state: Consumption, fetcher: Fetcher, { partitions }: FetchRequest, mark: Mark): void {
  if (fetcher.stalled.size > 0) fetcher.stalled.clear();
  let index = 0;
  for (const { offset } of partitions) {
    const position = fetcher.listed?.[index++];
    if (position) moveTo(state, position, offset, mark);
    fetcher.changed.offsets = true;
  }
}

function changeMembers(
  state: Consumption,
  fetcher: Fetcher,
  request: FetchRequest,
  mark: Mark,
  names: TopicNames,
): void {
  const { sessionEpoch, readCommitted } = request;
  if (sessionEpoch <= 0) startOver(fetcher, true);
  else if (fetcher.pending || sessionEpoch !== fetcher.epoch + 1) loseTrack(fetcher);
  fetcher.listed = sessionEpoch <= 0 && request.forgotten.length === 0 ? [] : undefined;
  const { client, members, changed } = fetcher;
  for (const { topic, partition, offset } of request.partitions) {
    const name = names.nameOf(topic);
    const position =
      positionIn(state, fetcher, name, partition) ?? positionOf(state, client, name, partition);
    if (!position) {
      fetcher.complete = false;
      fetcher.listed = undefined;
      continue;
    }
    fetcher.listed?.push(position);
    moveTo(state, position, offset, mark);
    const positions = members.get(position.reader);
    if (positions) positions.add(position);
    else members.set(position.reader, new Set<Position>().add(position));
    changed.topics ||= !positions;
    changed.offsets = true;
    if (sessionEpoch > 0) checkStall(fetcher, position, readCommitted);
  }
  for (const { topic, partition } of request.forgotten) {
    const position = positionIn(state, fetcher, names.nameOf(topic), partition);
    const positions = position && members.get(position.reader);
    if (!position || !positions?.delete(position)) continue;
    fetcher.stalled.delete(position);
    if (positions.size === 0) members.delete(position.reader);
    changed.topics ||= positions.size === 0;
    changed.offsets = true;
  }
}

function checkStall({ stalled }: Fetcher, position: Position, readCommitted: boolean): void {
  const { offset, lastStableOffset, highWatermark } = position;
  if (readCommitted && lastStableOffset >= 0 && offset >= lastStableOffset && highWatermark > offset)
    stalled.add(position);
  else if (stalled.size > 0) stalled.delete(position);
}

function takeWatermarks(position: Position, fetched: FetchedPartition, mark: Mark): void {
  position.highWatermark = fetched.highWatermark;
  position.lastStableOffset = fetched.lastStableOffset;
  position.logStartOffset = fetched.logStartOffset;
  position.responseId = mark.id;
  const { stall, outOfRange } = position;
  if (stall && fetched.lastStableOffset > stall.offset) {
    stall.ended = mark;
    position.stall = undefined;
  }
  if (outOfRange?.reset && outOfRange.reset.highWatermark < 0) {
    outOfRange.reset.highWatermark = fetched.highWatermark;
    outOfRange.reset.logStartOffset = fetched.logStartOffset;
  }
  // A replica that lagged has caught up, and serves the offset after all (KIP-392).
  if (outOfRange && !outOfRange.reset) position.outOfRange = undefined;
}

function noteOutOfRange(position: Position, mark: Mark): void {
  const { offset, outOfRange } = position;
  if (outOfRange?.offset === offset && !outOfRange.reset) outOfRange.last = mark;
  else position.outOfRange = { first: mark, last: mark, offset };
  position.listed = undefined;
}

function prolongStall(position: Position, mark: Mark): void {
  const { lastStableOffset: offset, highWatermark } = position;
  position.stall ??= { first: mark, last: mark, offset, highWatermark };
  position.stall.last = mark;
  position.stall.highWatermark = highWatermark;
  if (lengthOf(position.stall) >= LONG_WAIT_MS) position.longStall = position.stall;
}

function noteRecords(position: Position, mark: Mark, requestId: number): void {
  const { servedOn } = position;
  const { connection } = mark.history;
  position.reader.firstRecord ??= mark;
  position.servedOn = connection;
  if (servedOn === 0) position.refetch = undefined;
  // A request that leaves the partition out, or another consumer's with this client id, says nothing of the offset.
  else if (connection === servedOn && position.requestId === requestId) prolongRefetch(position, mark);
}

function prolongRefetch(position: Position, mark: Mark): void {
  position.refetch ??= { first: mark, last: mark, offset: position.offset, count: 0 };
  const { refetch } = position;
  refetch.last = mark;
  if (++refetch.count >= STUCK_REFETCHES && lengthOf(refetch) >= LONG_WAIT_MS) position.longRefetch = refetch;
}

function prolongWait(reader: Reader, mark: Mark): void {
  reader.wait ??= { first: mark, last: mark };
  reader.wait.last = mark;
}

export function readFetchResponse(
  state: Consumption,
  link: Link,
  { response: { frame, range }, hasError }: Exchange,
  mark: Mark,
  names: TopicNames,
): void {
  const { fetcher } = link;
  const request = fetcher?.pending;
  if (!fetcher) return;
  const response = request?.id === frame.requestId && scanFetchResponse(range, frame.version);
  if (!request || !response || response.errorCode !== 0) {
    if (fetcher.epoch >= 0) loseTrack(fetcher);
    return;
  }
  fetcher.pending = undefined;
  let empty = true;
  let index = 0;
  for (const fetched of response.partitions) {
    const hasRecords =
      fetched.hasRecords || !!(frame.notes?.recordBytes?.[index] ?? frame.notes?.batches?.[index]?.length);
    index++;
    empty &&= !hasRecords;
    const position = positionIn(state, fetcher, names.nameOf(fetched.topic), fetched.partition);
    if (!position) continue;
    fetcher.changed.offsets = true;
    if (fetched.errorCode !== 0) {
      position.lastStableOffset = -1;
      const asked = fetcher.members.get(position.reader)?.has(position);
      if (asked && fetched.errorCode === ERROR.OFFSET_OUT_OF_RANGE) noteOutOfRange(position, mark);
    } else takeWatermarks(position, fetched, mark);
    checkStall(fetcher, position, request.readCommitted && !hasRecords);
    if (hasRecords) noteRecords(position, mark, frame.requestId);
  }
  if (fetcher.stalled.size > 0) for (const position of fetcher.stalled) prolongStall(position, mark);
  if (hasError) {
    if (fetcher.epoch >= 0) addNote(state, fetcher, frame, undefined);
    return;
  }
  for (const reader of fetcher.members.keys()) if (!reader.firstRecord) prolongWait(reader, mark);
  countRequest(state, link, 'fetch', mark, empty, request);
  if (empty && fetcher.epoch >= 0 && fetcher.changed.offsets) {
    addNote(state, fetcher, frame, whyIdle(fetcher));
    fetcher.changed.offsets = false;
  }
}

function whyIdle({ stalled, members, complete }: Fetcher): SessionNote['idle'] {
  for (const { topic, partition, lastStableOffset, highWatermark } of stalled)
    return { topic, partition, lastStableOffset, highWatermark };
  if (!complete || members.size === 0) return undefined;
  for (const positions of members.values())
    for (const { offset, highWatermark } of positions)
      if (highWatermark < 0 || offset < highWatermark) return undefined;
  return 'caught-up';
}

/** Gives `known` itself if that has the same. */
function topicsOf({ members }: Fetcher, known: SessionNote['topics'] | undefined): SessionNote['topics'] {
  const topics = [...members.keys()].map(({ topic }) => topic);
  return known?.length === topics.length && topics.every((topic, at) => topic === known[at]) ? known : topics;
}

function addNote(
  state: Consumption,
  fetcher: Fetcher,
  frame: RecordedFrame,
  idle: SessionNote['idle'],
): void {
  const notes = state.sessionNotes.get(frame.connection) ?? [];
  const last = notes.at(-1);
  const topics = fetcher.changed.topics ? topicsOf(fetcher, last?.topics) : (last?.topics ?? []);
  fetcher.changed.topics = false;
  fetcher.changed.offsets = true;
  if (topics === last?.topics && idle === last.idle) return;
  const size = 1 + (topics === last?.topics ? 0 : topics.length);
  if (state.noteCount + size <= MAX_SESSION_NOTES) {
    state.noteCount += size;
    notes.push({ frameId: frame.id, topics, idle });
    state.sessionNotes.set(frame.connection, notes);
    return;
  }
  // At the limit, a last empty note keeps the one before it from standing for the rest of the session.
  state.noteCount = MAX_SESSION_NOTES;
  if (last?.topics.length) notes.push({ frameId: frame.id, topics: [] });
}

/** What the session of a Fetch request or response left unsaid at that frame. */
export function sessionNoteAt(
  state: Consumption,
  connection: number,
  frameId: number,
): SessionNote | undefined {
  const notes = state.sessionNotes.get(connection) ?? [];
  let [low, high] = [0, notes.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((notes[middle]?.frameId ?? 0) <= frameId) low = middle + 1;
    else high = middle;
  }
  return notes[low - 1];
}
