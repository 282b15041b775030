// The record formats inside Produce and Fetch. A `Records` field holds a run of *entries*, each of which is a
// record batch (magic 2, `record-batch.ts`) or a legacy message (magic 0 or 1, `message-set.ts`). `read-batch.ts`
// reads either as a *batch*. A batch's *facts* are what an export keeps when it leaves the records out.
import { NO_BYTES } from '../bytes.ts';

export const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const;
export type Codec = (typeof CODECS)[number];

export interface KafkaRecord {
  /** In a Produce request it counts from the batch's start, as the broker has yet to assign one. */
  offset: bigint;
  /** Milliseconds since the epoch; null where the producer or the format gives none. */
  timestamp: number | null;
  key: Uint8Array | null;
  value: Uint8Array | null;
  headers: { key: string; value: Uint8Array | null }[];
}

/** A key or value, where it lies among other bytes. */
export interface PayloadSpan {
  bytes: Uint8Array;
  start: number;
  /** Negative for null. */
  length: number;
}

export function spanOf(bytes: Uint8Array | null): PayloadSpan {
  return { bytes: bytes ?? NO_BYTES, start: 0, length: bytes?.length ?? -1 };
}

export function bytesOf({ bytes, start, length }: PayloadSpan): Uint8Array | null {
  return length < 0 ? null : bytes.subarray(start, start + length);
}

/** Steps through a batch's records. Its members are those of the current one, so a search builds nothing for each. */
export interface RecordCursor {
  /** False after the last record. Throws for bad bytes. */
  next(): boolean;
  readonly key: PayloadSpan;
  readonly value: PayloadSpan;
  offset(): bigint;
  hasHeader(named: (name: PayloadSpan) => boolean, passes: (value: PayloadSpan) => boolean): boolean;
  record(): KafkaRecord;
}

/** Why a batch cannot be read to its end. `partial` is no fault: a Fetch may stop anywhere. */
export class BatchProblem {
  readonly kind: 'corrupt' | 'too-large' | 'partial';
  readonly message: string;

  constructor(kind: BatchProblem['kind'], message: string) {
    this.kind = kind;
    this.message = message;
  }
}

export function corrupt(message: string): never {
  throw new BatchProblem('corrupt', message);
}

export interface BatchHeader {
  /** 2 for a record batch; 0 or 1 for a message of the formats before Kafka 0.11. */
  magic: number;
  /** Null for a number that names no codec. */
  codec: Codec | null;
  /** The base offset of a batch; of a compressed message, the last offset in it. */
  offset: bigint;
  logAppendTime: boolean;
  transactional: boolean;
  /** Its records are markers written by the broker, not data. */
  control: boolean;
  producer: { id: bigint; epoch: number; sequence: number } | null;
}

/** Throws a `BatchProblem` for bad bytes, and for output past `MAX_BATCH_BYTES`. */
export type Decompress = (codec: Codec, bytes: Uint8Array, magic: number) => Uint8Array;

/** How one magic byte lays out an entry. An entry's bytes start with its offset and length. */
export interface Format {
  header(entry: Uint8Array): BatchHeader;
  /** Checks the checksum, and decompresses. The result reads the records anew at each call. */
  open(entry: Uint8Array, header: BatchHeader, decompress: Decompress): () => RecordCursor;
}

/** Byte offsets in an entry, which every format shares. */
export const LENGTH_AT = 8;
export const LOG_OVERHEAD = 12;
export const MAGIC_AT = 16;
/** Byte offsets in a batch of magic 2. */
export const ATTRIBUTES_AT = 21;
export const COUNT_AT = 57;

export function verify(name: string, stored: number, computed: number): void {
  const hex = (checksum: number): string => (checksum >>> 0).toString(16).padStart(8, '0');
  if (stored >>> 0 !== computed >>> 0)
    corrupt(`${name} is ${hex(stored)}, but the bytes give ${hex(computed)}`);
}

export function timestampOf(milliseconds: bigint): number | null {
  return milliseconds < 0n ? null : Number(milliseconds);
}
