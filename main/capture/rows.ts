// A capture's rows as the window and the command line show them.

import { type Decoded, decodeFrame } from '../../shared/capture/decode.ts';
import { LABEL, labelNames, NO_API, type RecordedFrame } from '../../shared/capture/frame.ts';
import { describeEvent } from '../../shared/describe/events.ts';
import { fieldTree } from '../../shared/describe/field-tree.ts';
import type { EventDetail, FrameDetail, RowDetail } from '../../shared/describe/frame-detail.ts';
import { eventJson, frameJson, valueJson } from '../../shared/describe/json.ts';
import { describeOptionsChange } from '../../shared/describe/options-change.ts';
import { type EventRow, type FrameRow, NO_CONNECTION, type Row } from '../../shared/describe/rows.ts';
import { summarise } from '../../shared/describe/summary.ts';
import { distinctErrorNames } from '../../shared/protocol/errors.ts';
import { apiName } from '../../shared/protocol/schemas.ts';
import type { Struct } from '../../shared/protocol/value.ts';
import type { Capture, ListedEvent } from './capture.ts';
import { sessionOf } from './fetch-sessions.ts';

function latencyAt({ index }: Capture, row: number): number | null {
  const latency = index.latency[row] ?? Number.NaN;
  return Number.isNaN(latency) ? null : latency;
}

function frameRow(capture: Capture, row: number, frame: RecordedFrame, decoded: Decoded): FrameRow {
  const known = frame.apiKey !== NO_API;
  // An API's two bounds, or a broker's host and port, are one rewrite.
  const rewritten = frame.notes?.changes?.map(({ path }) => path.replace(/\.?\w+$/, ''));
  return {
    kind: 'frame',
    row,
    id: frame.id,
    time: frame.time,
    connection: frame.connection,
    latency: latencyAt(capture, row),
    summary: summarise(frame, decoded, capture.topics, undefined, sessionOf(capture, frame)),
    direction: frame.direction,
    api: known ? apiName(frame.apiKey) : 'Unknown',
    version: known ? frame.version : null,
    size: frame.size,
    labels: labelNames(decoded.labels),
    errors: distinctErrorNames(decoded.errors),
    failed: capture.index.isFailed(row),
    rewritten: rewritten ? new Set(rewritten).size : 0,
    login: frame.notes?.login ?? null,
  };
}

function requestName({ index }: Capture, row: number): string | undefined {
  if (row < 0) return undefined;
  return (index.labels[row] ?? 0) & LABEL['raw-sasl']
    ? 'the SASL token'
    : apiName(index.apiKey[row] ?? NO_API);
}

function eventDetail(capture: Capture, row: number, event: ListedEvent): EventDetail {
  if (event.type === 'options') {
    const place = { row, time: event.time, connection: NO_CONNECTION, latency: null };
    return { kind: 'event', ...place, ...describeOptionsChange(event) };
  }
  const opened = capture.openingOf(event.connection).find((each) => each.type === 'open');
  return {
    kind: 'event',
    row,
    time: event.time,
    connection: event.connection,
    latency: latencyAt(capture, row),
    ...describeEvent(event, requestName(capture, capture.index.partner[row] ?? -1), opened),
  };
}

function eventRow(capture: Capture, row: number, event: ListedEvent): EventRow {
  const { facts: _, ...listed } = eventDetail(capture, row, event);
  return listed;
}

function frameDetail(capture: Capture, row: number, frame: RecordedFrame): FrameDetail {
  const { index, topics } = capture;
  const { bytes, forwarded, notes } = frame;
  const decoded = decodeFrame(frame);
  const partner = index.partner[row] ?? -1;
  return {
    ...frameRow(capture, row, frame, decoded),
    correlationId: frame.correlationId,
    clientId: capture.clientIdAt(row),
    partner: partner < 0 ? null : { id: index.frameId[partner] ?? 0, row: partner },
    problem: decoded.problem ?? null,
    sasl: notes?.sasl ?? null,
    masks: notes?.masks ?? [],
    received: { fields: fieldTree(frame, bytes, topics), length: bytes.length },
    forwarded: forwarded ? { fields: fieldTree(frame, forwarded, topics), length: forwarded.length } : null,
    changes: notes?.changes ?? [],
  };
}

/** Undefined, here and below, if there is no such row. */
export function rowAt(capture: Capture, row: number): Row | undefined {
  const frame = capture.frameAt(row);
  if (frame) return frameRow(capture, row, frame, decodeFrame(frame));
  const event = capture.listedEventAt(row);
  return event && eventRow(capture, row, event);
}

export function rowDetail(capture: Capture, row: number): RowDetail | undefined {
  const frame = capture.frameAt(row);
  if (frame) return frameDetail(capture, row, frame);
  const event = capture.listedEventAt(row);
  return event && eventDetail(capture, row, event);
}

/** The object that `--json` prints. */
export function rowJson(
  capture: Capture,
  row: number,
  bodyOf: (body: Struct) => unknown = valueJson,
): object | undefined {
  const frame = capture.frameAt(row);
  if (!frame) {
    const event = capture.listedEventAt(row);
    return event && eventJson(event);
  }
  const decoded = decodeFrame(frame);
  return frameJson(frame, frameRow(capture, row, frame, decoded), decoded, capture.clientIdAt(row), bodyOf);
}
