// Most frames of a large capture are Produce, Fetch and Heartbeat without an error, on connections that have long been
// open. Where a filter plainly rules such a frame out, it gets only as much of a row as other rows depend on.
import { rangeOf } from '../../shared/bytes.ts';
import { LABEL, type RecordedFrame } from '../../shared/capture/frame.ts';
import { LazyFrame } from '../../shared/diagnosis/analyser.ts';
import { ConnectionCache } from '../../shared/diagnosis/connection-cache.ts';
import type { ConnectionHistory } from '../../shared/diagnosis/history.ts';
import { addSteadyFrame, isSteady } from '../../shared/diagnosis/update-history.ts';
import type { Term } from '../../shared/filter/source.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import { type Scan, scanFrame } from '../../shared/protocol/scan.ts';
import { findLayout } from '../../shared/protocol/schemas.ts';
import { TopicSet } from '../../shared/protocol/topic-set.ts';
import type { Capture, ConnectionRecord } from './capture.ts';
import { NOT_KEPT, ROW } from './row-index.ts';

const COMMON_APIS = [API.Produce, API.Fetch, API.Heartbeat];

interface SteadyConnection {
  history: ConnectionHistory;
  record: ConnectionRecord;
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
  take(frame: RecordedFrame): boolean {
    const { apiKey, direction, bytes } = frame;
    const rule = apiKey >= 0 ? this.ruledOut[apiKey] : undefined;
    if (!rule || (frame.labels & ~LABEL.decrypted) !== 0) return false;
    const connection = this.steadyConnection(frame);
    if (!connection) return false;
    const isRequest = direction === 'request';
    const inSession = apiKey === API.Fetch && this.followsSessions;
    const { diagnoser } = this.capture;
    let scan: Readonly<Scan> | undefined;
    if (!isRequest || rule !== 'always') {
      const layout = findLayout(apiKey, frame.version, direction);
      if (!layout) return false;
      scan = scanFrame(bytes, layout);
      const { found, topicBits } = scan;
      if (found !== 0) return false;
      // A Fetch that names nothing is about all the topics of its session.
      if (rule !== 'always' && (rule.mayBeIn(topicBits) || (inSession && topicBits === 0))) return false;
      if (!isRequest && !diagnoser.errors.ignoresSuccess(frame, topicBits, connection.history)) return false;
    }
    const row = this.addRow(frame, isRequest, connection.record);
    if (inSession) {
      this.lazy ??= new LazyFrame(frame);
      this.lazy.reuse(frame, rangeOf(bytes), scan);
      diagnoser.addFrame(this.lazy, row, false, this.capture);
    } else addSteadyFrame(connection.history, frame, row);
    return true;
  }

  /** A response takes its latency and client from its request's row, and a close names the request that it cut off. */
  private addRow(frame: RecordedFrame, isRequest: boolean, record: ConnectionRecord): number {
    const { index, clientIds } = this.capture;
    const row = index.add(NOT_KEPT, frame.time, frame.connection, isRequest ? 0 : ROW.response);
    record.lastRow = row;
    if (!isRequest) return row;
    record.client = clientIds.placeOf(rangeOf(frame.bytes), record.client);
    index.client[row] = record.client;
    index.apiKey[row] = frame.apiKey;
    return row;
  }

  private steadyConnection({ connection, apiKey }: RecordedFrame): SteadyConnection | undefined {
    const known = this.steady.get(connection);
    if (known?.history.connection === connection) return known;
    const [history, record] = [
      this.capture.diagnoser.find(connection),
      this.capture.connections.get(connection),
    ];
    if (!history || !record || !isSteady(history, apiKey)) return undefined;
    return this.steady.set(connection, { history, record });
  }
}
