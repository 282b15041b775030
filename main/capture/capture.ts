// A capture on disk, and its index. The *log* is the append-only `.kaftap` file, and an *entry* is one frame or
// event in it. A *row* is an entry that the window lists, and the *index* holds a few numbers for each row, so that
// most questions need no disk. `log-recorder.ts` and `log-writer.ts` write the log on the relay's thread.
// `log-reader.ts` and `indexer.ts` read it back on another. An *amendment* overwrites an entry in place, to mask or
// restore a user name.

import type { BrokerListener, Notice } from '../../shared/api/status.ts';
import { type ByteRange, rangeOf } from '../../shared/bytes.ts';
import type { CaptureEvent, ConnectionEvent, EventOf } from '../../shared/capture/events.ts';
import { LABEL, NO_API, type RecordedFrame } from '../../shared/capture/frame.ts';
import { layoutOf } from '../../shared/capture/frame-layout.ts';
import { isFailure, isRowEvent, type RowEvent } from '../../shared/describe/events.ts';
import { NO_CONNECTION } from '../../shared/describe/rows.ts';
import { LazyFrame } from '../../shared/diagnosis/analyser.ts';
import type { AnalyserName } from '../../shared/diagnosis/analysers/all.ts';
import { MAIN_PROXY, proxyNumberOf } from '../../shared/diagnosis/clusters.ts';
import { ConnectionCache } from '../../shared/diagnosis/connection-cache.ts';
import { Diagnoser } from '../../shared/diagnosis/diagnoser/diagnoser.ts';
import type { Handshake } from '../../shared/diagnosis/handshake/diagram.ts';
import { drawHandshake } from '../../shared/diagnosis/handshake/draw.ts';
import { type ConnectionHistory, clientName, newHistory, userOf } from '../../shared/diagnosis/history.ts';
import { rereadLogins } from '../../shared/diagnosis/login-attempts.ts';
import { RepeatedErrors } from '../../shared/diagnosis/repeated-errors.ts';
import { addEventToHistory, addFrameToHistory } from '../../shared/diagnosis/update-history.ts';
import { MAX_NOTICES } from '../../shared/limits.ts';
import { changesPath, lapsedNotices } from '../../shared/options/changes.ts';
import type { ProxySetup } from '../../shared/options/proxy-options.ts';
import { PayloadDecoder } from '../../shared/payloads/decoder.ts';
import { CLIENT_ID_AT } from '../../shared/protocol/request-head.ts';
import { routineWhen } from '../../shared/protocol/routine-errors.ts';
import { FOUND, scanFrame } from '../../shared/protocol/scan.ts';
import { TopicNames } from '../../shared/protocol/subjects.ts';
import { CaptureSchemas } from '../schemas/capture-schemas.ts';
import { ClientIds } from './client-ids.ts';
import {
  type Amendment,
  type Block,
  entryKind,
  FrameEntry,
  KIND,
  readEventEntry,
  readFrameEntry,
} from './format.ts';
import type { LogReader, ScanResult } from './log-reader.ts';
import { joined, piecesFit, withPieces } from './pieces.ts';
import { NOT_KEPT, ROW, RowIndex } from './row-index.ts';

type CaptureWideEvent = Exclude<CaptureEvent, ConnectionEvent>;
export type ListedEvent = RowEvent | EventOf<'options'>;

/** A command that reads only a part of a capture says so, and is spared the work for the rest. */
export interface CaptureNeeds {
  /** If no finding is wanted: the only analysers to run. */
  analysers?: readonly AnalyserName[];
  /** No row will be listed or filtered, so the index only finds each frame in the log. */
  findingsOnly?: boolean;
}

/** The summary that stays in memory for every connection. `Capture.history` gives the details. */
export interface ConnectionRecord {
  readonly connection: number;
  /** Both -1 until it has a row. */
  firstRow: number;
  lastRow: number;
  /** Where its `open` and `connected` events are in the log, or 0. */
  openOffset: number;
  connectedOffset: number;
  /** The broker's own address. */
  broker: string;
  nodeId: number | null;
  /** For `Capture.proxyOf`. */
  proxy: number | undefined;
  /** Its `ClientGroup.key`. */
  clientKey: string;
  /** The client id of its latest request, as an index into `Capture.clientIds`. */
  client: number;
  /** The identity that it presented last. */
  user: string | undefined;
}

/** Whether a response has an error code that counts as a failure, at least until success follows. */
function hasFailure(response: LazyFrame, soleCode: number): boolean {
  const codes = soleCode ? [soleCode] : response.decoded.errors.map(({ code }) => code);
  return codes.some((code) => routineWhen(response.frame.apiKey, code) !== 'always');
}

/** A log with its index: what the window, the command line and the exports read. */
export class Capture {
  readonly log: LogReader;
  readonly index = new RowIndex();
  readonly clientIds = new ClientIds();
  readonly topics = new TopicNames();
  readonly schemas: CaptureSchemas = new CaptureSchemas(() => this.payloads.changed());
  readonly payloads = new PayloadDecoder(this.schemas);
  readonly diagnoser: Diagnoser;
  readonly connections = new Map<number, ConnectionRecord>();
  brokers: BrokerListener[] = [];
  notices: Notice[] = [];
  /**
   * Gets a connection's first row whenever a later row changes its user or client. Filters search again from there.
   */
  readonly renamed: number[] = [];
  /**
   * Events that are not in the log, such as the notice that the file is truncated. They are appended to every copy.
   */
  readonly unlogged: CaptureWideEvent[] = [];
  /** Whether the log holds the end of its recording. */
  stopped = false;
  droppedFrames = 0;
  optionChanges = 0;
  /** Dials to a bootstrap address that failed. */
  failedBootstraps = 0;
  /** Grows each time that rows which were already indexed change. */
  amended = 0;

  private readonly findingsOnly: boolean;
  private readonly recentRecords = new ConnectionCache<ConnectionRecord>();
  private readonly repeatedErrors = new RepeatedErrors();
  /** The frame that is being indexed. */
  private readonly entry = new FrameEntry();
  private readonly lazy = new LazyFrame(this.entry, this.entry);
  /** Searching, listing and following each ask for the same large frame, whose pieces are then read once. */
  private lastJoined: { row: number; frame: RecordedFrame } | undefined;

  constructor(log: LogReader, { analysers, findingsOnly = false }: CaptureNeeds = {}) {
    this.log = log;
    this.findingsOnly = findingsOnly;
    this.diagnoser = new Diagnoser(analysers);
  }

  /** The set-up of the proxy that the user started, if any. For the proxy of one connection, use `proxyOf`. */
  get setup(): ProxySetup | null {
    return this.diagnoser.captureFacts.clusters.proxy(MAIN_PROXY) ?? null;
  }

  /** The latest set-up of the connection's proxy. Undefined for one that did not pass through Kaftap. */
  proxyOf(connection: number): ProxySetup | undefined {
    return this.diagnoser.captureFacts.clusters.proxy(this.connections.get(connection)?.proxy);
  }

  /** Indexes about a block more of the log, up to the byte `end`. */
  readOn(end: number): ScanResult {
    return this.log.scan(end, (block, at, offset) => this.addEntry(block, at, offset));
  }

  addUnlogged(event: CaptureWideEvent): void {
    this.unlogged.push(event);
    this.addEvent(event, 0);
  }

  /** Call once a file has been read as far as possible. `damage` says why reading stopped before its end. */
  endOfFile(damage: Notice | undefined): void {
    // A file that is cut between two entries, or whose proxy was killed, lacks only its `stop` event.
    const warned = this.notices.some(({ code }) => code === 'truncated' || code === 'damaged');
    const message =
      'The file ends before its recording did: it is cut short, or its proxy was killed or still runs.';
    const notice = damage ?? (this.setup && !this.stopped && !warned && { code: 'unfinished', message });
    if (notice) this.addUnlogged({ type: 'notice', time: this.diagnoser.captureFacts.now, ...notice });
  }

  /** Applies the entries whose user names were masked, or restored, after they were recorded. */
  amend(amendments: readonly Amendment[]): void {
    if (amendments.length === 0) return;
    for (const amendment of amendments) this.log.amend(amendment);
    this.lastJoined = undefined;
    const indexed = amendments.filter(({ offset }) => offset < this.log.scanned);
    const changed = new Set(indexed.map(({ connection }) => connection));
    if (changed.size === 0) return;
    this.amended++;
    for (const history of this.diagnoser.histories())
      if (changed.has(history.connection)) rereadLogins(history, (id) => this.frame(id));
    for (const connection of changed) {
      const [record, history] = [this.connections.get(connection), this.history(connection)];
      if (record && history) this.rename(record, record.clientKey, userOf(history));
    }
  }

  /** Undefined if the row is an event, or its frame was not kept. */
  frameAt(row: number): RecordedFrame | undefined {
    const { index } = this;
    if (row < 0 || row >= index.rows || index.has(row, ROW.event)) return undefined;
    const offset = index.offset[row] ?? NOT_KEPT;
    if (offset === NOT_KEPT) return undefined;
    if (this.lastJoined?.row === row) return this.lastJoined.frame;
    const { block, at } = this.log.entryAt(offset);
    const entry = readFrameEntry(block, at, index.frameId[row] ?? 0);
    if (!entry?.notes?.pieces) return entry;
    this.lastJoined = { row, frame: joined(this.log, entry) };
    return this.lastJoined.frame;
  }

  /** Undefined unless the row is an event of a connection. */
  eventAt(row: number): RowEvent | undefined {
    const event = this.listedEventAt(row);
    return event?.type === 'options' ? undefined : event;
  }

  /** Undefined if the row is a frame. */
  listedEventAt(row: number): ListedEvent | undefined {
    const event = this.index.has(row, ROW.event) ? this.eventAtOffset(this.index.offset[row]) : undefined;
    return event && (event.type === 'options' || isRowEvent(event)) ? event : undefined;
  }

  frame(id: number): RecordedFrame | undefined {
    return this.frameAt(this.index.rowOfFrame(id));
  }

  clientIdAt(row: number): string | null {
    return this.clientIds.names[this.index.client[row] ?? 0] ?? null;
  }

  /** A connection's `open` and `connected` events, which are not rows. */
  openingOf(connection: number): ConnectionEvent[] {
    const record = this.connections.get(connection);
    return [record?.openOffset, record?.connectedOffset].flatMap((offset) => {
      const event = this.eventAtOffset(offset);
      return event && 'connection' in event ? event : [];
    });
  }

  *rowsOf(connection: number): Generator<number> {
    const { firstRow = -1, lastRow = -1 } = this.connections.get(connection) ?? {};
    for (
      let row = firstRow;
      row >= 0 && row <= lastRow;
      row = this.index.connection.indexOf(connection, row + 1)
    ) {
      yield row;
      if (row === lastRow) return;
    }
  }

  /** The diagnoser drops the histories of most closed connections, so those are rebuilt from the log. */
  history(connection: number): ConnectionHistory | undefined {
    const kept = this.diagnoser.find(connection);
    if (kept || !this.connections.has(connection)) return kept;
    const history = newHistory(connection);
    for (const event of this.openingOf(connection)) addEventToHistory(history, event, -1);
    for (const row of this.rowsOf(connection)) {
      const frame = this.frameAt(row);
      const event = this.eventAt(row);
      if (frame) addFrameToHistory(history, new LazyFrame(frame), row, this.index.has(row, ROW.error), this);
      if (event) addEventToHistory(history, event, row);
    }
    return history;
  }

  handshake(connection: number): Handshake | undefined {
    const history = this.history(connection);
    return history && drawHandshake(history, this);
  }

  rowsBetween(connection: number, after: number, before: number): number {
    const column = this.index.connection;
    let count = 0;
    for (let row = after + 1; row < before; row++) if (column[row] === connection) count++;
    return count;
  }

  private eventAtOffset(offset: number | undefined): CaptureEvent | undefined {
    if (!offset) return undefined;
    const { block, at } = this.log.entryAt(offset);
    return readEventEntry(block, at);
  }

  /** Entries of a kind that this version does not know are passed over. */
  addEntry(block: Block, at: number, offset: number): boolean {
    const kind = entryKind(block, at);
    if (kind === KIND.frame) {
      const sound = this.entry.read(block, at, this.index.frames + 1);
      if (sound && this.entry.notes?.pieces) return this.addPiecedFrame(block, at, offset);
      if (sound) this.addFrame(this.entry, offset, this.entry);
      return sound;
    }
    const event = kind === KIND.event && readEventEntry(block, at);
    if (event) this.addEvent(event, offset);
    return true;
  }

  addFrame(frame: RecordedFrame, offset: number, range: ByteRange = rangeOf(frame.bytes)): void {
    const { index, lazy, findingsOnly } = this;
    const { apiKey, version, direction, labels, notes } = frame;
    const response = direction === 'response';
    // A request is scanned only to label its row.
    const scanned = (response || !findingsOnly) && !(labels & LABEL['raw-sasl']) && !notes?.problem;
    const layout = scanned ? layoutOf(apiKey, version, direction, labels) : undefined;
    const scan = layout && scanFrame(range.source, layout, range.start, range.end);
    const found = scan?.found ?? 0;
    const error = response && (found & FOUND.error) !== 0;
    const errorCode = (error && scan?.errorCode) || 0;
    lazy.reuse(frame, range, response ? scan : undefined);
    if (error) lazy.takeDecoded(this.repeatedErrors.decode(lazy));
    const flags =
      (response ? ROW.response : 0) |
      (error ? ROW.error : 0) |
      (notes?.login ? ROW.login : 0) |
      (lazy.throttleMs > 0 ? ROW.throttled : 0);
    const row = findingsOnly
      ? index.addBare(offset, frame.connection, flags)
      : index.add(offset, frame.time, frame.connection, flags);
    const record = this.recordOf(frame.connection, row);
    if (!findingsOnly) this.describeRow(row, record, found, errorCode);

    const { recoveredRows } = this.diagnoser.errors;
    const recovered = recoveredRows.length;
    const history = this.diagnoser.addFrame(lazy, row, error, this);
    if (recoveredRows.length > recovered) {
      for (const each of recoveredRows.slice(recovered)) index.clearFailed(each);
      this.amended++;
    }
    // Most connections already go by their client id.
    if (history && (notes?.sasl || history.clientId !== record.clientKey))
      this.rename(record, clientName(history), notes?.sasl ? userOf(history) : record.user);
  }

  /** Fills the columns that lists and filters read, for the frame that is being indexed. */
  private describeRow(row: number, record: ConnectionRecord, found: number, errorCode: number): void {
    const { index, lazy } = this;
    const { apiKey, version, direction, requestId, size, labels, notes } = lazy.frame;
    const response = direction === 'response';
    const request = response && requestId < index.frames ? index.rowOfFrame(requestId) : -1;
    const hasHeader = !(labels & LABEL['raw-sasl']) && apiKey !== NO_API;
    if (!response && hasHeader && (notes?.readable ?? Infinity) > CLIENT_ID_AT)
      record.client = this.clientIds.placeOf(lazy.range, record.client);
    index.client[row] = request < 0 ? record.client : (index.client[request] ?? 0);
    index.size[row] = size;
    index.apiKey[row] = apiKey;
    index.version[row] = version;
    const error = response && (found & FOUND.error) !== 0;
    if (error) index.errorCode[row] = errorCode;
    const malformed = (found & FOUND.malformed ? LABEL.malformed : 0) | (labels & LABEL.malformed);
    index.labels[row] = labels | malformed;
    if (malformed || notes?.login === 'refused' || (error && hasFailure(lazy, errorCode)))
      index.markFailed(row);
    if (request >= 0) {
      this.link(row, request);
      index.partner[request] = row;
    }
  }

  /** Its own entry is all that the index needs. */
  private addPiecedFrame(block: Block, at: number, offset: number): boolean {
    const frame = readFrameEntry(block, at, this.entry.id);
    const pieces = frame?.notes?.pieces;
    if (!pieces || !piecesFit(frame, pieces, offset)) return false;
    this.addFrame(withPieces(this.log, frame, pieces), offset, this.entry);
    return true;
  }

  private rename(record: ConnectionRecord, clientKey: string, user: string | undefined): void {
    if (record.clientKey === clientKey && record.user === user) return;
    Object.assign(record, { clientKey, user });
    if (record.firstRow < record.lastRow) this.renamed.push(record.firstRow);
  }

  private addEvent(event: CaptureEvent, offset: number): void {
    if ('connection' in event) {
      this.addConnectionEvent(event, offset);
      return;
    }
    this.diagnoser.addCaptureEvent(event);
    if (event.type === 'listener' && (event.proxy ?? MAIN_PROXY) === MAIN_PROXY)
      this.brokers.push({ nodeId: event.nodeId, advertised: event.advertised, listen: event.listen });
    if (event.type === 'notice' && this.notices.length < MAX_NOTICES)
      this.notices.push({ code: event.code, message: event.message });
    if (event.type === 'options') this.addOptionsChange(event, offset);
    if (event.type === 'schema') this.schemas.addLogged(event);
    if (event.type === 'stop') this.stopped = true;
    if (event.type === 'dropped') this.droppedFrames = event.frames;
  }

  private addOptionsChange(event: EventOf<'options'>, offset: number): void {
    const row = this.index.add(offset, event.time, NO_CONNECTION, ROW.event);
    this.index.apiKey[row] = NO_API;
    this.optionChanges++;
    this.stopped = false;
    const lapsed = lapsedNotices(event);
    this.notices = this.notices.filter(({ code }) => !lapsed.includes(code));
    if (event.resumed || changesPath(event)) this.brokers = [];
  }

  private addConnectionEvent(event: ConnectionEvent, offset: number): void {
    const { index } = this;
    const row = isRowEvent(event) ? index.add(offset, event.time, event.connection, ROW.event) : -1;
    const record = this.recordOf(event.connection, row);
    const history = this.diagnoser.addEvent(event, row);
    if (history) this.rename(record, clientName(history), record.user);
    if (event.type === 'open')
      Object.assign(record, { openOffset: offset, nodeId: event.nodeId, proxy: proxyNumberOf(event) });
    if (event.type === 'dial-failed' && record.nodeId === null) this.failedBootstraps++;
    if (event.type === 'connected') record.connectedOffset = offset;
    if (event.type === 'open' || event.type === 'connected') record.broker = event.broker;
    if (row < 0) return;
    index.apiKey[row] = NO_API;
    index.client[row] = record.client;
    const unanswered = event.type === 'close' && history?.unanswered[0];
    if (unanswered) this.link(row, unanswered.row);
    if (isFailure(event, !!unanswered)) index.markFailed(row);
  }

  private link(row: number, request: number): void {
    const { partner, latency, time } = this.index;
    partner[row] = request;
    latency[row] = Math.max(0, (time[row] ?? 0) - (time[request] ?? 0));
  }

  private recordOf(connection: number, row: number): ConnectionRecord {
    const recent = this.recentRecords.get(connection);
    const record = recent?.connection === connection ? recent : this.findOrAddRecord(connection);
    if (record.firstRow < 0) record.firstRow = row;
    if (row >= 0) record.lastRow = row;
    return record;
  }

  private findOrAddRecord(connection: number): ConnectionRecord {
    let record = this.connections.get(connection);
    if (!record) {
      record = {
        connection,
        firstRow: -1,
        lastRow: -1,
        openOffset: 0,
        connectedOffset: 0,
        broker: '',
        nodeId: null,
        proxy: MAIN_PROXY,
        clientKey: '',
        client: 0,
        user: undefined,
      };
      this.connections.set(connection, record);
      this.diagnoser.begin(connection);
    }
    return this.recentRecords.set(connection, record);
  }
}
