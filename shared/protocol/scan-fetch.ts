// The offsets in a Fetch, read without decoding it: consumers send little else, so a capture holds very many.
import { type ByteRange, int16At, int32At, NO_BYTES, rangeOf } from '../bytes.ts';
import { BadBytes, Cursor } from './cursor.ts';
import { CLIENT_ID_AT, RESPONSE_BODY_AT } from './request-head.ts';
import { topicText } from './scan-topics.ts';

/** The newest version whose fields are known here. A test compares each version with the schemas. */
const MAX_VERSION = 18;
const FIRST_FLEXIBLE = 12;
const FIRST_WITH_TOPIC_IDS = 13;
const REPLICA_STATE_TAG = 1;

interface NamedPartition {
  /** Its id from v13 on. */
  topic: string;
  partition: number;
}

export interface FetchRequest {
  /** Sent by a broker that copies the log, not by a consumer. */
  fromReplica: boolean;
  maxWaitMs: number;
  minBytes: number;
  readCommitted: boolean;
  /** Above 0, the request lists only what has changed in its session (KIP-227). */
  sessionEpoch: number;
  partitions: (NamedPartition & { offset: number })[];
  forgotten: NamedPartition[];
}

/** An offset that the version lacks is -1. */
export interface FetchedPartition extends NamedPartition {
  errorCode: number;
  highWatermark: number;
  lastStableOffset: number;
  logStartOffset: number;
  /** In an export without records, only the frame's notes tell. */
  hasRecords: boolean;
}

export interface FetchResponse {
  errorCode: number;
  sessionId: number;
  partitions: FetchedPartition[];
}

function offsetAt(bytes: Uint8Array, at: number): number {
  return int32At(bytes, at) * 2 ** 32 + (int32At(bytes, at + 4) >>> 0);
}

class FetchCursor extends Cursor {
  flexible = false;

  /** Of an array or of bytes. Null counts as empty. */
  count(short = false): number {
    return Math.max(0, this.length(this.flexible, short));
  }

  topic(version: number): string {
    const isId = version >= FIRST_WITH_TOPIC_IDS;
    const start = this.skip(isId ? 16 : this.count(true));
    return topicText(this.bytes, start, this.at, isId);
  }

  /** Steps over a struct's tagged fields, and tells whether `wanted` is among them. */
  tags(wanted = -1): boolean {
    if (!this.flexible) return false;
    let found = false;
    for (let count = this.unsignedVarint(); count > 0; count--) {
      if (this.unsignedVarint() === wanted) found = true;
      this.skip(this.unsignedVarint());
    }
    return found;
  }
}

function readSettings(cursor: FetchCursor, version: number): FetchRequest {
  const { bytes } = cursor;
  cursor.skip(Math.max(0, cursor.int16())); // The client id
  cursor.tags();
  const replicaId = version < 15 ? cursor.int32() : -1;
  // MaxWaitMs and MinBytes, then as the version has them MaxBytes, IsolationLevel, SessionId and SessionEpoch
  const head = cursor.skip(version >= 7 ? 21 : version >= 4 ? 13 : version >= 3 ? 12 : 8);
  return {
    fromReplica: replicaId >= 0,
    maxWaitMs: int32At(bytes, head),
    minBytes: int32At(bytes, head + 4),
    readCommitted: version >= 4 && bytes[head + 12] === 1,
    sessionEpoch: version >= 7 ? int32At(bytes, head + 17) : -1,
    partitions: [],
    forgotten: [],
  };
}

function readRequest(cursor: FetchCursor, version: number): FetchRequest {
  const { bytes } = cursor;
  const request = readSettings(cursor, version);
  const { partitions, forgotten } = request;
  // After Partition and CurrentLeaderEpoch
  const offset = version >= 9 ? 8 : 4;
  // Then LastFetchedEpoch, LogStartOffset and PartitionMaxBytes
  const partitionBytes = offset + 8 + (version >= 12 ? 4 : 0) + (version >= 5 ? 8 : 0) + 4;
  for (let topics = cursor.count(); topics > 0; topics--) {
    const topic = cursor.topic(version);
    for (let count = cursor.count(); count > 0; count--) {
      const at = cursor.skip(partitionBytes);
      partitions.push({ topic, partition: int32At(bytes, at), offset: offsetAt(bytes, at + offset) });
      cursor.tags();
    }
    cursor.tags();
  }
  for (let topics = version >= 7 ? cursor.count() : 0; topics > 0; topics--) {
    const topic = cursor.topic(version);
    for (let count = cursor.count(); count > 0; count--) forgotten.push({ topic, partition: cursor.int32() });
    cursor.tags();
  }
  if (version >= 11) cursor.skip(cursor.count(true)); // RackId
  if (cursor.tags(REPLICA_STATE_TAG)) request.fromReplica = true;
  return request;
}

function readResponse(cursor: FetchCursor, version: number): FetchResponse {
  const { bytes } = cursor;
  cursor.tags();
  // ThrottleTimeMs, ErrorCode and SessionId
  const head = cursor.skip(version >= 7 ? 10 : version >= 1 ? 4 : 0);
  const partitionBytes = version >= 5 ? 30 : version >= 4 ? 22 : 14;
  const partitions: FetchedPartition[] = [];
  for (let topics = cursor.count(); topics > 0; topics--) {
    const topic = cursor.topic(version);
    for (let count = cursor.count(); count > 0; count--) {
      const at = cursor.skip(partitionBytes);
      for (let aborted = version >= 4 ? cursor.count() : 0; aborted > 0; aborted--) {
        cursor.skip(16);
        cursor.tags();
      }
      if (version >= 11) cursor.skip(4); // PreferredReadReplica
      partitions.push({
        topic,
        partition: int32At(bytes, at),
        errorCode: int16At(bytes, at + 4),
        highWatermark: offsetAt(bytes, at + 6),
        lastStableOffset: version >= 4 ? offsetAt(bytes, at + 14) : -1,
        logStartOffset: version >= 5 ? offsetAt(bytes, at + 22) : -1,
        hasRecords: cursor.skip(cursor.count()) < cursor.at,
      });
      cursor.tags();
    }
    cursor.tags();
  }
  return {
    errorCode: version >= 7 ? int16At(bytes, head + 4) : 0,
    sessionId: version >= 7 ? int32At(bytes, head + 6) : 0,
    partitions,
  };
}

/** One serves every frame, as making a cursor takes as long as reading a small Fetch. */
const shared = new FetchCursor(NO_BYTES, 0);

function scan<Result>(
  read: (cursor: FetchCursor, version: number) => Result,
  { source, start, end }: ByteRange,
  at: number,
  version: number,
): Result | undefined {
  if (version > MAX_VERSION) return undefined;
  shared.bytes = source;
  shared.at = start + at;
  shared.end = end;
  shared.flexible = version >= FIRST_FLEXIBLE;
  try {
    return read(shared, version);
  } catch (error) {
    if (error instanceof BadBytes) return undefined;
    throw error;
  } finally {
    shared.bytes = NO_BYTES;
  }
}

/** Undefined for a frame that is cut or damaged. */
export function scanFetchRequest(frame: ByteRange, version: number): FetchRequest | undefined {
  return scan(readRequest, frame, CLIENT_ID_AT, version);
}

/** Whether a request opens or continues a session. */
export function usesFetchSession(bytes: Uint8Array, version: number): boolean {
  return (scan(readSettings, rangeOf(bytes), CLIENT_ID_AT, version)?.sessionEpoch ?? -1) >= 0;
}

/** Undefined for a frame that is cut or damaged. */
export function scanFetchResponse(frame: ByteRange, version: number): FetchResponse | undefined {
  return scan(readResponse, frame, RESPONSE_BODY_AT, version);
}
