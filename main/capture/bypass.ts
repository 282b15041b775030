// Most frames of a large capture are Produce, Fetch and Heartbeat without an error, on connections that have long been
// open. Where a filter plainly rules such a frame out, it is neither masked nor kept, and gets only as much of a row as
// other rows depend on.
import { copyOf, isSameFrom, rangeOf } from '../../shared/bytes.ts';
import { type Frame, newFrame, withId } from '../../shared/capture/frame.ts';
import type { OfferedFrame } from '../../shared/capture/recorder.ts';
import { LazyFrame } from '../../shared/diagnosis/analyser.ts';
import { ConnectionCache } from '../../shared/diagnosis/connection-cache.ts';
import type { ConnectionHistory } from '../../shared/diagnosis/history.ts';
import { addSteadyRequest, addSteadyResponse, isSteady } from '../../shared/diagnosis/update-history.ts';
import type { Term } from '../../shared/filter/source.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import { CLIENT_ID_AT } from '../../shared/protocol/request-head.ts';
import { type Scan, scanFrame } from '../../shared/protocol/scan.ts';
import { findLayout } from '../../shared/protocol/schemas.ts';
import { TopicSet } from '../../shared/protocol/topic-set.ts';
import type { Capture, ConnectionRecord } from './capture.ts';
import { NOT_KEPT, ROW } from './row-index.ts';

const COMMON_APIS = [API.Produce, API.Fetch, API.Heartbeat];

interface SteadyConnection {
  history: ConnectionHistory;
  record: ConnectionRecord;
  heartbeat: { version: number; bytes: Uint8Array; offset: number } | undefined;
}

export class Bypass {
  /** Set while an analyser follows Fetch sessions, and so must see every Fetch. */
  followsSessions = false;

  private readonly capture: Capture;
  /** By API key: what rules out a frame without an error. Undefined if only the whole filter can tell. */
  private readonly ruledOut: ('always' | TopicSet | undefined)[] = [];
  private readonly steady = new ConnectionCache<SteadyConnection>();
  private lazy: LazyFrame | undefined;

  constructor(capture: Capture, { apis, needsError, topics }: Term) {
    this.capture = capture;
    const wanted = topics && new TopicSet();
    for (const topic of topics ?? []) wanted?.add(topic);
    for (const api of COMMON_APIS)
      this.ruledOut[api] = needsError || (apis && !apis.has(api)) ? 'always' : wanted;
  }

  /** Returns false, having done nothing, if the frame must be indexed in full. */
  take(frame: OfferedFrame): boolean {
    const { direction, bytes, time, request } = frame;
    const { apiKey, version } = request;
    const rule = apiKey >= 0 ? this.ruledOut[apiKey] : undefined;
    const connection = rule && this.steadyConnection(frame.connection, apiKey);
    if (!connection) return false;
    const isRequest = direction === 'request';
    if (isRequest && apiKey === API.Heartbeat) return this.takeHeartbeat(frame, connection);
    const inSession = apiKey === API.Fetch && this.followsSessions;
    let scan: Readonly<Scan> | undefined;
    if (!isRequest || rule !== 'always') {
      const layout = findLayout(apiKey, version, direction);
      if (!layout) return false;
      scan = scanFrame(bytes, layout);
      const { found, topicBits } = scan;
      if (found !== 0) return false;
      // A Fetch that names nothing is about all the topics of its session.
      if (rule !== 'always' && inSession && topicBits === 0) return false;
      if (
        rule !== 'always' &&
        rule.mayBeIn(topicBits) &&
        rule.mayBeNamedIn(bytes, layout, this.capture.topics)
      )
        return false;
      const { errors } = this.capture.diagnoser;
      if (!isRequest && !errors.ignoresSuccess(apiKey, time, topicBits, connection.history)) return false;
    }
    const row = this.addRow(frame, NOT_KEPT, connection.record);
    if (inSession) this.followSession(frame, row, scan);
    else if (isRequest)
      addSteadyRequest(connection.history, { id: this.capture.index.frames, row, time, apiKey, version });
    else addSteadyResponse(connection.history, request.id);
    return true;
  }

  /** Notes where a Heartbeat request is in the log. */
  keptHeartbeat({ connection, version, bytes, notes }: Frame, offset: number): void {
    const steady = this.steadyConnection(connection, API.Heartbeat);
    if (steady) steady.heartbeat = notes ? undefined : { version, bytes: copyOf(bytes), offset };
  }

  /** Its response takes its group from it. Most repeat the one before, whose entry then stands for them. */
  private takeHeartbeat(frame: OfferedFrame, { heartbeat, history, record }: SteadyConnection): boolean {
    const { apiKey, version } = frame.request;
    if (heartbeat?.version !== version || !isSameFrom(CLIENT_ID_AT, heartbeat.bytes, rangeOf(frame.bytes)))
      return false;
    const row = this.addRow(frame, heartbeat.offset, record);
    addSteadyRequest(history, { id: this.capture.index.frames, row, time: frame.time, apiKey, version });
    return true;
  }

  private followSession(
    { connection, direction, bytes, time, request }: OfferedFrame,
    row: number,
    scan: Readonly<Scan> | undefined,
  ): void {
    const { capture } = this;
    const frame = newFrame(connection, direction === 'request' ? 'client' : 'broker', bytes, time);
    frame.apiKey = request.apiKey;
    frame.version = request.version;
    frame.requestId = request.id;
    const recorded = withId(frame, capture.index.frames);
    this.lazy ??= new LazyFrame(recorded);
    this.lazy.reuse(recorded, rangeOf(bytes), scan);
    capture.diagnoser.addFrame(this.lazy, row, false, capture);
  }

  /** A response takes its latency and client from its request's row, and a close names the request that it cut off. */
  private addRow(frame: OfferedFrame, offset: number, record: ConnectionRecord): number {
    const { index, clientIds } = this.capture;
    if (frame.direction === 'response') {
      record.lastRow = index.add(offset, frame.time, frame.connection, ROW.ruledOut | ROW.response);
      return record.lastRow;
    }
    const row = index.add(offset, frame.time, frame.connection, ROW.ruledOut);
    record.lastRow = row;
    record.client = clientIds.placeOf(rangeOf(frame.bytes), record.client);
    index.client[row] = record.client;
    index.apiKey[row] = frame.request.apiKey;
    return row;
  }

  private steadyConnection(connection: number, apiKey: number): SteadyConnection | undefined {
    const known = this.steady.get(connection);
    if (known?.history.connection === connection) return known;
    const [history, record] = [
      this.capture.diagnoser.find(connection),
      this.capture.connections.get(connection),
    ];
    if (!history || !record || !isSteady(history, apiKey)) return undefined;
    return this.steady.set(connection, { history, record, heartbeat: undefined });
  }
}
