// What "filter by this" offers for a row, and for one of its fields.

import { toHex } from '../../shared/bytes.ts';
import { decodeFrame } from '../../shared/capture/decode.ts';
import { labelNames } from '../../shared/capture/frame.ts';
import type { FilterTerm } from '../../shared/describe/rows.ts';
import { equals } from '../../shared/filter/write.ts';
import { errorName } from '../../shared/protocol/error-codes.ts';
import type { Span, Spans } from '../../shared/protocol/reader.ts';
import { apiName } from '../../shared/protocol/schemas.ts';
import { isStruct, UNKNOWN_TAGS } from '../../shared/protocol/value.ts';
import type { Capture } from './capture.ts';
import { CaptureSource } from './filter-source.ts';

const MAX_VALUES_PER_FIELD = 3;
const MAX_COMPARED_BYTES = 32;
const MAX_COMPARED_LENGTH = 1000;

export function rowTerms(capture: Capture, row: number): FilterTerm[] {
  if (row >= capture.index.rows) return [];
  const source = new CaptureSource(capture);
  const isFrame = source.direction(row) !== undefined;
  const equalTo = {
    api: isFrame ? [apiName(source.apiKey(row))] : [],
    version: [source.version(row)],
    direction: [source.direction(row)],
    error: [...new Set(source.errorCodes(row))].map(errorName),
    label: labelNames(source.labels(row)),
    topic: source.topics(row),
    group: source.groups(row),
    connection: [source.connection(row)],
    client: [source.client(row)],
    user: [source.user(row)],
    broker: source.broker(row).slice(0, 1),
    correlation: [source.correlationId(row)],
  };
  const atLeast = {
    time: [source.time(row), ''],
    size: [source.size(row), ''],
    latency: [Math.floor(source.latency(row) * 10) / 10, 'ms'],
  };
  const present = (value: string | number | undefined): value is string | number =>
    value !== undefined && value !== '' && !Number.isNaN(value);
  return [
    ...Object.entries(equalTo).flatMap(([field, values]) =>
      [...values]
        .filter(present)
        .slice(0, MAX_VALUES_PER_FIELD)
        .map((value) => ({ field, filter: equals(field, value) })),
    ),
    ...Object.entries(atLeast).flatMap(([field, [value, unit]]) =>
      present(value) ? { field, filter: `${field} >= ${value}${unit}` } : [],
    ),
  ];
}

/** From the top down to the outermost span with just these bytes. */
function trailTo(spans: Span[], start: number, end: number): Span[] {
  const span = spans.find((each) => each.start <= start && end <= each.end);
  if (!span) return [];
  return span.start === start && span.end === end ? [span] : [span, ...trailTo(span.children, start, end)];
}

function comparison(path: string, { field, value }: Span): string {
  if (value === null) return `${path} == null`;
  if (typeof value === 'number' && field.errorCode && value !== 0) return equals(path, errorName(value));
  if (value instanceof Uint8Array)
    return value.length > MAX_COMPARED_BYTES ? path : equals(path, toHex(value));
  if (Array.isArray(value) && value.length === 0) return `!${path}`;
  if (typeof value === 'object' || value === undefined) return path;
  return String(value).length > MAX_COMPARED_LENGTH ? path : equals(path, String(value));
}

/** The field is given by its bytes in the frame as received. Empty for one outside the body. */
export function fieldTerms(capture: Capture, row: number, start: number, end: number): FilterTerm[] {
  const frame = capture.frameAt(row);
  const spans: Spans = { header: [], body: [] };
  if (frame) decodeFrame(frame, frame.bytes, spans);
  const trail = trailTo(spans.body, start, end);
  const span = trail.at(-1);
  const names = trail.filter(({ index }) => index < 0).map(({ field }) => field.name);
  if (!span || names.includes(UNKNOWN_TAGS)) return [];
  const path = ['body', ...names].join('.');
  const terms = [{ field: path, filter: comparison(path, span) }];
  const ofTopic = ({ field }: Span): boolean => field.entity === 'topicName' || field.name === 'TopicId';
  const owner = isStruct(span.value) ? span : ofTopic(span) ? trail.at(-2) : undefined;
  const topic = owner?.children.some(ofTopic) && isStruct(owner.value) && capture.topics.of(owner.value);
  return topic ? [{ field: 'topic', filter: equals('topic', topic) }, ...terms] : terms;
}
