// The offsets in a Fetch, read without decoding it: consumers send little else, so a capture holds very many.
import { NO_BYTES } from '../bytes.ts';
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

class FetchCursor extends Cursor {
  version = 0;

  offset(): number {
    return this.int32() * 2 ** 32 + (this.int32() >>> 0);
  }

  /** Of an array or of bytes. Null counts as empty. */
  count(short = false): number {
    return Math.max(0, this.length(this.version >= FIRST_FLEXIBLE, short));
  }

  topic(): string {
    const isId = this.version >= FIRST_WITH_TOPIC_IDS;
    const start = this.skip(isId ? 16 : this.count(true));
    return topicText(this.bytes, start, this.at, isId);
  }

  /** Steps over a struct's tagged fields, and tells whether `wanted` is among them. */
  tags(wanted = -1): boolean {
    let found = false;
    for (let count = this.version >= FIRST_FLEXIBLE ? this.unsignedVarint() : 0; count > 0; count--) {
      if (this.unsignedVarint() === wanted) found = true;
      this.skip(this.unsignedVarint());
    }
    return found;
  }
}

function readSettings(cursor: FetchCursor, version: number): FetchRequest {
  cursor.skip(Math.max(0, cursor.int16())); // The client id
  cursor.tags();
  const replicaId = version < 15 ? cursor.int32() : -1;
  const maxWaitMs = cursor.int32();
  const minBytes = cursor.int32();
  if (version >= 3) cursor.skip(4); // MaxBytes
  const readCommitted = version >= 4 && cursor.int8() === 1;
  if (version >= 7) cursor.skip(4); // SessionId
  const sessionEpoch = version >= 7 ? cursor.int32() : -1;
  const fromReplica = replicaId >= 0;
  return { fromReplica, maxWaitMs, minBytes, readCommitted, sessionEpoch, partitions: [], forgotten: [] };
}

function readRequest(cursor: FetchCursor, version: number): FetchRequest {
  const request = readSettings(cursor, version);
  const { partitions, forgotten } = request;
  for (let topics = cursor.count(); topics > 0; topics--) {
    const topic = cursor.topic();
    for (let count = cursor.count(); count > 0; count--) {
      const partition = cursor.int32();
      if (version >= 9) cursor.skip(4); // CurrentLeaderEpoch
      partitions.push({ topic, partition, offset: cursor.offset() });
      // LastFetchedEpoch, LogStartOffset and PartitionMaxBytes
      cursor.skip((version >= 12 ? 4 : 0) + (version >= 5 ? 8 : 0) + 4);
      cursor.tags();
    }
    cursor.tags();
  }
  for (let topics = version >= 7 ? cursor.count() : 0; topics > 0; topics--) {
    const topic = cursor.topic();
    for (let count = cursor.count(); count > 0; count--) forgotten.push({ topic, partition: cursor.int32() });
    cursor.tags();
  }
  if (version >= 11) cursor.skip(cursor.count(true)); // RackId
  if (cursor.tags(REPLICA_STATE_TAG)) request.fromReplica = true;
  return request;
}

function readResponse(cursor: FetchCursor, version: number): FetchResponse {
  cursor.tags();
  if (version >= 1) cursor.skip(4); // ThrottleTimeMs
  const errorCode = version >= 7 ? cursor.int16() : 0;
  const sessionId = version >= 7 ? cursor.int32() : 0;
  const partitions: FetchedPartition[] = [];
  for (let topics = cursor.count(); topics > 0; topics--) {
    const topic = cursor.topic();
    for (let count = cursor.count(); count > 0; count--) {
      const fetched: FetchedPartition = {
        topic,
        partition: cursor.int32(),
        errorCode: cursor.int16(),
        highWatermark: cursor.offset(),
        lastStableOffset: version >= 4 ? cursor.offset() : -1,
        logStartOffset: version >= 5 ? cursor.offset() : -1,
        hasRecords: false,
      };
      for (let aborted = version >= 4 ? cursor.count() : 0; aborted > 0; aborted--) {
        cursor.skip(16);
        cursor.tags();
      }
      if (version >= 11) cursor.skip(4); // PreferredReadReplica
      fetched.hasRecords = cursor.skip(cursor.count()) < cursor.at;
      cursor.tags();
      partitions.push(fetched);
    }
    cursor.tags();
  }
  return { errorCode, sessionId, partitions };
}

/** One serves every frame, as making a cursor takes as long as reading a small Fetch. */
const shared = new FetchCursor(NO_BYTES, 0);

function scan<Result>(
  read: (cursor: FetchCursor, version: number) => Result,
  bytes: Uint8Array,
  at: number,
  version: number,
): Result | undefined {
  if (version > MAX_VERSION) return undefined;
  shared.bytes = bytes;
  shared.at = at;
  shared.end = bytes.length;
  shared.version = version;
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
export function scanFetchRequest(bytes: Uint8Array, version: number): FetchRequest | undefined {
  return scan(readRequest, bytes, CLIENT_ID_AT, version);
}

/** Whether a request opens or continues a session. */
export function usesFetchSession(bytes: Uint8Array, version: number): boolean {
  return (scan(readSettings, bytes, CLIENT_ID_AT, version)?.sessionEpoch ?? -1) >= 0;
}

/** Undefined for a frame that is cut or damaged. */
export function scanFetchResponse(bytes: Uint8Array, version: number): FetchResponse | undefined {
  return scan(readResponse, bytes, RESPONSE_BODY_AT, version);
}
