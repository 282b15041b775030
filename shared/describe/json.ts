// The objects that `--json` prints. Scripts rely on them: add fields freely, change none.

import { toHex } from '../bytes.ts';
import type { Decoded } from '../capture/decode.ts';
import type { CaptureEvent } from '../capture/events.ts';
import type { RecordedFrame } from '../capture/frame.ts';
import type { Json } from '../capture/sasl-facts.ts';
import { unicodeEscape } from '../format.ts';
import { isStruct, type Struct, type Value } from '../protocol/value.ts';
import type { FrameRow } from './rows.ts';

/** int64 is a decimal string, and bytes are hex. */
export function valueJson(value: Value | undefined): Json {
  if (typeof value === 'bigint') return value.toString();
  if (value instanceof Uint8Array) return toHex(value);
  if (Array.isArray(value)) return value.map(valueJson);
  if (!isStruct(value)) return value ?? null;
  const object: Record<string, Json> = {};
  for (const name in value) object[name] = valueJson(value[name]);
  return object;
}

export function frameJson(
  frame: RecordedFrame,
  row: FrameRow,
  decoded: Decoded,
  clientId: string | null,
  bodyOf: (body: Struct) => unknown,
): object {
  return {
    type: 'frame',
    id: frame.id,
    time: new Date(frame.time).toISOString(),
    connection: frame.connection,
    direction: frame.direction,
    api: row.api,
    version: row.version,
    correlationId: frame.correlationId,
    clientId,
    request: frame.requestId || undefined,
    latencyMs: row.latency === null ? undefined : Number(row.latency.toFixed(3)),
    size: frame.size,
    labels: row.labels,
    errors: row.errors,
    failed: row.failed,
    summary: row.summary,
    problem: decoded.problem,
    body: bodyOf(decoded.body),
    changes: frame.notes?.changes,
    sasl: frame.notes?.sasl,
    login: frame.notes?.login,
  };
}

export function eventJson(event: CaptureEvent): object {
  return { ...event, time: new Date(event.time).toISOString() };
}

/** JSON with the characters that JSON allows but a terminal would act on escaped too. */
export function safeJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u200e\u200f\u2028-\u202e\u2066-\u2069]/g,
    unicodeEscape,
  );
}

export function jsonLine(object: object): string {
  return safeJson(object);
}
