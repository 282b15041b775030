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
import { type ConnectionHistory, clientName } from '../history.ts';
import { countRequest } from './request-storm.ts';
import {
  type Consumption,
  type Fetcher,
  findPosition,
  lengthOf,
  linkOf,
  type Mark,
  type Position,
  positionOf,
  type Reader,
} from './state.ts';

/** A shorter wait for a transaction, or for a first record, is ordinary. */
export const LONG_WAIT_MS = 4000;

function newFetcher(client: string): Fetcher {
  return {
    client,
    members: new Map(),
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

/** Whether a request lists just the fetcher's members, in their order. Without a session, nearly every one does. */
function listsMembers(
  state: Consumption,
  { client, members }: Fetcher,
  { partitions }: FetchRequest,
  names: TopicNames,
): boolean {
  let index = 0;
  for (const positions of members.values())
    for (const position of positions) {
      const listed = partitions[index++];
      if (!listed || findPosition(state, client, names.nameOf(listed.topic), listed.partition) !== position)
        return false;
    }
  return index === partitions.length;
}

function startOver(fetcher: Fetcher, complete: boolean, keepsMembers = false): void {
  if (!keepsMembers) fetcher.members = new Map();
  if (fetcher.stalled.size > 0) fetcher.stalled.clear();
  fetcher.complete = complete;
  fetcher.changed.topics = true;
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
  position.offset = offset;
  position.requestId = mark.id;
}

export function readFetchRequest(
  state: Consumption,
  frame: RecordedFrame,
  history: ConnectionHistory,
  names: TopicNames,
): void {
  const link = linkOf(state, history);
  link.fetcher ??= newFetcher(clientName(history));
  const { fetcher } = link;
  const request = scanFetchRequest(frame.bytes, frame.version);
  if (!request || request.fromReplica) return;
  const { sessionEpoch, readCommitted, maxWaitMs, minBytes } = request;
  if (sessionEpoch <= 0) startOver(fetcher, true, listsMembers(state, fetcher, request, names));
  else if (fetcher.pending || sessionEpoch !== fetcher.epoch + 1) loseTrack(fetcher);
  fetcher.epoch = sessionEpoch;
  fetcher.pending = { id: frame.id, readCommitted, maxWaitMs, minBytes };

  const mark = { id: frame.id, time: frame.time, history };
  const { client, members, changed } = fetcher;
  for (const { topic, partition, offset } of request.partitions) {
    const position = positionOf(state, client, names.nameOf(topic), partition);
    if (!position) {
      fetcher.complete = false;
      continue;
    }
    moveTo(state, position, offset, mark);
    const positions = members.get(position.reader);
    if (positions) positions.add(position);
    else members.set(position.reader, new Set<Position>().add(position));
    changed.topics ||= !positions;
    changed.offsets = true;
    if (sessionEpoch > 0) checkStall(fetcher, position, readCommitted);
  }
  for (const { topic, partition } of request.forgotten) {
    const position = findPosition(state, client, names.nameOf(topic), partition);
    const positions = position && members.get(position.reader);
    if (!position || !positions?.delete(position)) continue;
    fetcher.stalled.delete(position);
    if (positions.size === 0) members.delete(position.reader);
    changed.topics ||= positions.size === 0;
    changed.offsets = true;
  }
  if (sessionEpoch >= 0 && changed.topics) addNote(state, fetcher, frame, undefined);
  else if (sessionEpoch < 0 && state.sessionNotes.get(frame.connection)?.at(-1)?.topics.length)
    addNote(state, newFetcher(client), frame, undefined);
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

function prolongWait(reader: Reader, mark: Mark): void {
  reader.wait ??= { first: mark, last: mark };
  reader.wait.last = mark;
}

export function readFetchResponse(
  state: Consumption,
  frame: RecordedFrame,
  mark: Mark,
  names: TopicNames,
  hasError: boolean,
): void {
  const link = linkOf(state, mark.history);
  const { fetcher } = link;
  const request = fetcher?.pending;
  if (!fetcher) return;
  const response = request?.id === frame.requestId && scanFetchResponse(frame.bytes, frame.version);
  if (!request || !response || response.errorCode !== 0) {
    if (fetcher.epoch >= 0) loseTrack(fetcher);
    return;
  }
  fetcher.pending = undefined;
  let empty = true;
  let index = 0;
  for (const fetched of response.partitions) {
    const hasRecords = fetched.hasRecords || !!frame.notes?.batches?.[index]?.length;
    index++;
    empty &&= !hasRecords;
    const position = findPosition(state, fetcher.client, names.nameOf(fetched.topic), fetched.partition);
    if (!position) continue;
    fetcher.changed.offsets = true;
    if (fetched.errorCode !== 0) {
      position.lastStableOffset = -1;
      const asked = fetcher.members.get(position.reader)?.has(position);
      if (asked && fetched.errorCode === ERROR.OFFSET_OUT_OF_RANGE) noteOutOfRange(position, mark);
    } else takeWatermarks(position, fetched, mark);
    checkStall(fetcher, position, request.readCommitted && !hasRecords);
    if (hasRecords) position.reader.firstRecord ??= mark;
  }
  for (const position of fetcher.stalled) prolongStall(position, mark);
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

function addNote(
  state: Consumption,
  fetcher: Fetcher,
  frame: RecordedFrame,
  idle: SessionNote['idle'],
): void {
  const notes = state.sessionNotes.get(frame.connection) ?? [];
  const last = notes.at(-1);
  const listed = fetcher.changed.topics ? [...fetcher.members.keys()].map(({ topic }) => topic) : undefined;
  const same =
    last && listed?.length === last.topics.length && listed.every((topic, at) => topic === last.topics[at]);
  const topics = (same ? undefined : listed) ?? last?.topics ?? [];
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
