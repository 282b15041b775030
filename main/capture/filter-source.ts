import { type Decoded, decodeFrame } from '../../shared/capture/decode.ts';
import { NO_API, type RecordedFrame } from '../../shared/capture/frame.ts';
import { layoutOf } from '../../shared/capture/frame-layout.ts';
import { consumerBlobs } from '../../shared/describe/consumer-summary.ts';
import { summarise } from '../../shared/describe/summary.ts';
import { brokerNames } from '../../shared/filter/broker-names.ts';
import type { FilterSource } from '../../shared/filter/source.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { Direction } from '../../shared/protocol/layout.ts';
import { scanTopics } from '../../shared/protocol/scan-topics.ts';
import { findSubjects, namesGroups, type Subjects } from '../../shared/protocol/subjects.ts';
import type { Struct } from '../../shared/protocol/value.ts';
import type { Capture, ConnectionRecord } from './capture.ts';
import { sessionOf } from './fetch-sessions.ts';
import { ROW, type RowIndex } from './row-index.ts';
import { rowAt } from './rows.ts';

const NONE: readonly never[] = [];
const MAX_UNNAMED_TOPICS = 10_000;

/** A topic whose name is not known is called by its id. */
export function mayBeTopicId(topic: string): boolean {
  return topic.length === 22 && /^[\w-]+$/.test(topic);
}

/** Answers a filter from a capture's index, and from its log where it must. */
export class CaptureSource implements FilterSource {
  private readonly capture: Capture;
  private readonly index: RowIndex;
  private readonly brokers = new Map<string, Map<number | null, string[]>>();
  private last: { row: number; frame: RecordedFrame; decoded: Decoded } | undefined;
  /** Topic ids whose name is still unknown, each with the first row that was filtered without it. */
  private readonly unnamed = new Map<string, number>();
  private askedWho = false;
  private renamedSeen = 0;
  private askedStatus = false;
  private recoveredSeen = 0;

  constructor(capture: Capture) {
    this.capture = capture;
    this.index = capture.index;
  }

  /** The first row whose answers have changed since the last call, as later frames told a name or showed a recovery; else Infinity. */
  takeFirstChanged(): number {
    const { renamed, topics } = this.capture;
    let first = Infinity;
    for (const row of this.askedWho ? renamed.slice(this.renamedSeen) : NONE) first = Math.min(first, row);
    this.renamedSeen = renamed.length;
    const { recoveredRows } = this.capture.diagnoser.errors;
    for (const row of this.askedStatus ? recoveredRows.slice(this.recoveredSeen) : NONE)
      first = Math.min(first, row);
    this.recoveredSeen = recoveredRows.length;
    for (const [id, row] of this.unnamed) {
      if (topics.of({ TopicId: id }) === id) continue;
      first = Math.min(first, row);
      this.unnamed.delete(id);
    }
    return first;
  }

  frameId(row: number): number {
    return this.ofFrame(this.index.frameId[row], row);
  }

  time(row: number): number {
    // As the window shows it.
    return Math.round((this.index.time[row] ?? 0) - (this.index.time[0] ?? 0)) / 1000;
  }

  apiKey(row: number): number {
    return this.ofFrame(this.index.apiKey[row], row);
  }

  version(row: number): number {
    return this.index.apiKey[row] === NO_API ? Number.NaN : (this.index.version[row] ?? 0);
  }

  direction(row: number): Direction | undefined {
    if (this.index.has(row, ROW.event)) return undefined;
    return this.index.has(row, ROW.response) ? 'response' : 'request';
  }

  connection(row: number): number {
    return this.index.connection[row] ?? 0;
  }

  broker(row: number): readonly string[] {
    const record = this.capture.connections.get(this.connection(row));
    if (!record) return NONE;
    const known = this.brokers.get(record.broker)?.get(record.nodeId);
    if (known) return known;
    const names = brokerNames(record);
    this.brokers.set(record.broker, new Map(this.brokers.get(record.broker)).set(record.nodeId, names));
    return names;
  }

  client(row: number): string {
    return this.capture.clientIdAt(row) ?? '';
  }

  user(row: number): string | undefined {
    return this.whoAt(row)?.user;
  }

  /** The `ClientGroup.key` of the row's connection. */
  clientKey(row: number): string | undefined {
    return this.whoAt(row)?.clientKey;
  }

  labels(row: number): number {
    return this.index.labels[row] ?? 0;
  }

  size(row: number): number {
    return this.ofFrame(this.index.size[row], row);
  }

  latency(row: number): number {
    return this.index.latency[row] ?? Number.NaN;
  }

  hasError(row: number): boolean {
    return this.index.has(row, ROW.error);
  }

  failed(row: number): boolean {
    this.askedStatus = true;
    return this.index.isFailed(row);
  }

  errorCodes(row: number): readonly number[] {
    if (!this.hasError(row)) return NONE;
    const sole = this.index.errorCode[row];
    return sole ? [sole] : (this.read(row)?.decoded.errors.map(({ code }) => code) ?? NONE);
  }

  correlationId(row: number): number {
    return this.capture.frameAt(row)?.correlationId ?? Number.NaN;
  }

  topics(row: number): readonly string[] {
    const topics = this.topicsOf(row);
    for (const topic of topics) {
      const fresh = mayBeTopicId(topic) && !this.unnamed.has(topic);
      if (fresh && this.unnamed.size < MAX_UNNAMED_TOPICS) this.unnamed.set(topic, row);
    }
    return topics;
  }

  /** Few responses repeat their request's group, so they inherit it. */
  groups(row: number): readonly string[] {
    if (!namesGroups(this.apiKey(row))) return NONE;
    const own = this.subjects(row)?.groups ?? NONE;
    if (own.length > 0 || !this.index.has(row, ROW.response)) return own;
    return this.subjects(this.index.partner[row] ?? -1)?.groups ?? NONE;
  }

  body(row: number): Struct {
    return this.read(row)?.decoded.body ?? {};
  }

  summary(row: number): string {
    const read = this.read(row);
    if (read)
      return summarise(
        read.frame,
        read.decoded,
        this.capture.topics,
        undefined,
        sessionOf(this.capture, read.frame),
      );
    const event = rowAt(this.capture, row);
    return event?.kind === 'event' ? `${event.title} ${event.summary}` : '';
  }

  private ofFrame(value: number | undefined, row: number): number {
    return value === undefined || this.index.has(row, ROW.event) ? Number.NaN : value;
  }

  private whoAt(row: number): ConnectionRecord | undefined {
    this.askedWho = true;
    return this.capture.connections.get(this.connection(row));
  }

  protected topicsOf(row: number): readonly string[] {
    const frame = this.capture.frameAt(row);
    if (!frame) return NONE;
    if (frame.apiKey === API.JoinGroup || frame.apiKey === API.SyncGroup)
      return [...new Set(consumerBlobs(frame.apiKey, this.body(row)).flatMap(({ topics }) => topics))];
    const named = this.scannedTopics(frame) ?? this.subjects(row)?.topics ?? NONE;
    // A Fetch that names nothing is about all the topics of its session.
    return named.length > 0 ? named : (sessionOf(this.capture, frame)?.topics ?? NONE);
  }

  /** Undefined if the frame must be decoded to learn which of its names and ids are the same topic. */
  private scannedTopics(frame: RecordedFrame): readonly string[] | undefined {
    const layout = !frame.notes && layoutOf(frame.apiKey, frame.version, frame.direction, frame.labels);
    if (!layout) return undefined;
    const { names, ids } = scanTopics(frame.bytes, layout);
    if (ids.length === 0) return names.length > 1 ? [...new Set(names)] : names;
    if (frame.apiKey !== API.Produce && frame.apiKey !== API.Fetch) return undefined;
    return [...new Set(ids)].flatMap((TopicId) => this.capture.topics.of({ TopicId }) ?? NONE);
  }

  private subjects(row: number): Subjects | undefined {
    const { body, layout } = this.read(row)?.decoded ?? {};
    return body && layout && findSubjects(body, layout.body, this.capture.topics);
  }

  /** Several terms may ask about one row. */
  private read(row: number): typeof this.last {
    if (this.last?.row === row) return this.last;
    const frame = this.capture.frameAt(row);
    this.last = frame && { row, frame, decoded: decodeFrame(frame) };
    return this.last;
  }
}
