// Frames for scripted peers. The writer that makes them is itself held to Kafka's own classes.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import type { Direction, Layout } from '../../shared/protocol/layout.ts';
import { readMessage } from '../../shared/protocol/reader.ts';
import { findApiNamed, findLayout } from '../../shared/protocol/schemas.ts';
import type { Struct } from '../../shared/protocol/value.ts';
import { writeMessage } from '../../shared/protocol/writer.ts';

export function layoutNamed(api: string, version: number, direction: Direction): Layout {
  const layout = findLayout(findApiNamed(api)?.key ?? -1, version, direction);
  if (!layout) throw new Error(`There is no ${api} v${version}`);
  return layout;
}

/** A field that `body` leaves out is zero or empty. */
export function request(api: string, version: number, body: Struct = {}, correlationId = 1): Buffer {
  const layout = layoutNamed(api, version, 'request');
  const header = {
    RequestApiKey: layout.apiKey,
    RequestApiVersion: version,
    CorrelationId: correlationId,
    ClientId: 'test',
  };
  return Buffer.from(writeMessage({ header, body }, layout));
}

export function response(api: string, version: number, body: Struct = {}, correlationId = 1): Buffer {
  const layout = layoutNamed(api, version, 'response');
  return Buffer.from(writeMessage({ header: { CorrelationId: correlationId }, body }, layout));
}

export function responseBody(api: string, version: number, frame: Uint8Array): Struct {
  const { body, problem } = readMessage(new Uint8Array(frame), layoutNamed(api, version, 'response'));
  if (problem) throw new Error(problem.message);
  return body;
}

/** Any bytes behind a size prefix, as a raw SASL token travels. */
export function sized(content: string | Uint8Array): Buffer {
  const frame = Buffer.concat([Buffer.alloc(4), Buffer.from(content)]);
  frame.writeInt32BE(frame.length - 4);
  return frame;
}

/** A frame that Kafka's own Java classes wrote, with the values that they stated. */
export interface Sample {
  apiKey: number;
  api: string;
  version: number;
  direction: Direction;
  kind: 'POPULATED' | 'NULL_VALUES';
  /** As hex. */
  frame: string;
  header: Struct;
  body: Struct;
}

function revive(_key: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (/^-?\d+n$/.test(value)) return BigInt(value.slice(0, -1));
  return /^0x([\da-f]{2})*$/.test(value) ? new Uint8Array(Buffer.from(value.slice(2), 'hex')) : value;
}

/** Every API, version and direction; `npm run samples` renews them. */
export function loadSamples(): Sample[] {
  return gunzipSync(readFileSync(new URL('../../fixtures/message-samples.jsonl.gz', import.meta.url)))
    .toString()
    .split('\n')
    .map((line) => JSON.parse(line, revive));
}
