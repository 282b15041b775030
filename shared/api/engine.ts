// The calls between the window and the rest of Kaftap. The *engine* holds the capture, and answers `EngineApi`. The
// *front* (the desktop app or the web server) adds `HostApi`, for what needs a dialog or a path. `calls.ts`
// validates the arguments of both. A *refusal* is a `UserError` that is returned as a value.

import type { ClientSetup } from '../clients/snippets.ts';
import type { FrameForm, RowDetail } from '../describe/frame-detail.ts';
import type { FilterTerm, RowPage, RowQuery } from '../describe/rows.ts';
import type { ClientGroup } from '../diagnosis/connections.ts';
import type { GroupChoice, GroupTimeline } from '../diagnosis/diagnoser/group-timeline.ts';
import type { Diagnosis } from '../diagnosis/findings.ts';
import type { Handshake } from '../diagnosis/handshake/diagram.ts';
import type { Diff, DiffChoices, DiffQuery, DiffSide } from '../diff/result.ts';
import type { SeenValues } from '../filter/complete.ts';
import type { ProxyOptions } from '../options/proxy-options.ts';
import type { GroupBlob } from '../records/group-blobs.ts';
import type {
  BatchLine,
  PayloadPlace,
  PayloadText,
  RecordDetail,
  RecordPage,
} from '../records/record-lines.ts';
import type { CheckPlan, CheckReport } from './check.ts';
import type { DecodingApi } from './decoding.ts';
import type { ExportPreview, ExportRequest, FindingPlace, SharedFinding } from './export.ts';
import type { FaultsApi } from './faults.ts';
import type { NamedCapture } from './named-capture.ts';
import type { RecordListApi } from './record-list.ts';
import type { RunApi, RunRequest } from './run.ts';
import type { Status } from './status.ts';
import type { TlsFileOption, TlsFiles } from './tls-files.ts';
import type { TrafficApi } from './traffic.ts';

/** A refusal is returned rather than thrown, so that its members survive the trip across threads and sockets. */
export type Outcome = { ok: true; warning?: string } | { ok: false; message: string; option?: string };
export type Answered<Value> = ({ ok: true } & Value) | Extract<Outcome, { ok: false }>;

interface RecordsApi {
  records(row: number, start: number, count: number): Promise<RecordPage>;
  /** `line` is an index into the list that `records` gives. */
  recordDetail(row: number, line: number): Promise<RecordDetail | BatchLine | null>;
  /** `format` is one of those that `recordDetail` offers. */
  payloadText(row: number, line: number, place: PayloadPlace, format: string): Promise<PayloadText | null>;
  /** The subscriptions and assignments inside a JoinGroup, SyncGroup or DescribeGroups frame. */
  groupBlobs(row: number): Promise<GroupBlob[]>;
}

export interface DiffApi {
  /** Refused if a side does not exist. */
  diff(query: DiffQuery): Promise<Diff>;
  diffChoices(): Promise<DiffChoices>;
  /** The connection most worth a look, or the one given, and the working one that is most like it. */
  diffSuggestion(connection: number | null): Promise<{ subject: DiffSide | null; working: DiffSide | null }>;
  closeOtherCapture(capture: NamedCapture): Promise<Outcome>;
}

/** What a window may ask of the engine. Nothing here names a file: see `EngineFiles`. */
export interface EngineApi
  extends RecordsApi,
    DecodingApi,
    RecordListApi,
    DiffApi,
    TrafficApi,
    FaultsApi,
    RunApi {
  /**
   * Resolves once the revision differs from `seen` (pass -1 at first). A window asks again after it has
   * drawn, so a slow or frozen window builds up no queue.
   */
  nextStatus(seen: number): Promise<Status>;
  /** The status once the index holds the newest traffic. Ask this before you stop or close a capture. */
  settledStatus(): Promise<Status>;
  /** Starts a new capture in place of the current one, which stays if the start is refused. */
  startProxy(options: ProxyOptions, tlsFiles: TlsFiles, capture: NamedCapture): Promise<Outcome>;
  /**
   * Gives the capture's proxy these options, and resumes it if it has stopped. Of its certificates and keys, those
   * in `keep` stay, with their passwords. After a refusal, it is as it was.
   */
  changeOptions(
    options: ProxyOptions,
    tlsFiles: TlsFiles,
    keep: TlsFileOption[],
    capture: NamedCapture,
  ): Promise<Outcome>;
  /** What a client must set beside the address. Null when the proxy has no TLS of its own. */
  clientSetup(): Promise<ClientSetup | null>;
  /** As `startProxy`, with recorded traffic. Resolves when the replay is over. */
  startDemo(capture: NamedCapture): Promise<Outcome>;
  /** Closes the listeners and their connections. The capture stays open, and `changeOptions` resumes it. */
  stopProxy(capture: NamedCapture): Promise<Outcome>;
  closeCapture(capture: NamedCapture): Promise<Outcome>;
  /** The latest check in this capture. It changes with the status's revision. */
  checkReport(): Promise<CheckReport | null>;
  cancelCheck(capture: NamedCapture): Promise<Outcome>;

  /** A negative `start` asks for the last `count` rows. */
  rows(query: RowQuery, start: number, count: number): Promise<RowPage>;
  /** The position of `row` among the rows that match `query`; null if it does not match. */
  position(query: RowQuery, row: number): Promise<number | null>;
  /** The nearest row under `query` that shows an error, after (1) or before (-1) the row `from`. */
  errorRow(query: RowQuery, from: number | null, step: 1 | -1): Promise<number | null>;
  rowOfFrame(id: number): Promise<number | null>;
  rowDetail(row: number): Promise<RowDetail | null>;
  /** The row as `kaftap show --json` prints it. */
  rowJson(row: number): Promise<string | null>;
  frameBytes(row: number, form: FrameForm, start: number, length: number): Promise<Uint8Array>;
  /** What the filter bar offers for topics, clients and the like. Ask again until it is `complete`. */
  filterValues(): Promise<{ seen: SeenValues; complete: boolean }>;
  rowTerms(row: number): Promise<FilterTerm[]>;
  /** For the body's field at these bytes of the frame as received. */
  fieldTerms(row: number, start: number, end: number): Promise<FilterTerm[]>;
  /** Returns a `since` for the next two calls, which then leave out the connections that have closed by now. */
  startAttempt(): Promise<number>;
  /** The newest clients, with a count of those left out. */
  clients(since?: number): Promise<{ groups: ClientGroup[]; more: number }>;
  diagnosis(since?: number): Promise<Diagnosis>;
  /** Null if there is no such connection. */
  handshake(connection: number): Promise<Handshake | null>;
  groups(): Promise<GroupChoice[]>;
  /** Null if there is no longer a group with this key. */
  groupTimeline(key: string): Promise<GroupTimeline | null>;
  /** Rejects when the part holds nothing, or once a later preview is asked for. */
  exportPreview(request: ExportRequest): Promise<ExportPreview>;
  /** The finding with unconfirmed user names shortened. Null if the capture has none. */
  shareFinding(place: FindingPlace): Promise<SharedFinding | null>;
}

/** Calls that take a path. Only a front makes them, with a path from its own dialog or command line. */
export interface EngineFiles {
  /** Resolves once the file is recognised; `CaptureStatus.loading` shows the progress after that. */
  openCapture(path: string, capture: NamedCapture): Promise<Outcome>;
  /** Reads the open pcap again, as a new capture, with this key log beside any earlier ones. */
  addKeyLog(path: string, capture: NamedCapture): Promise<Outcome>;
  /** Reads a second capture, for diffs with the current one. */
  openOtherCapture(path: string, capture: NamedCapture): Promise<Outcome>;
  /** Writes all that was recorded so far. `replace` says that the user agreed to overwrite. */
  saveCapture(path: string, replace: boolean, capture: NamedCapture): Promise<Outcome>;
  exportCapture(
    request: ExportRequest,
    path: string,
    replace: boolean,
    capture: NamedCapture,
  ): Promise<Outcome>;
  /** Writes the records that match as JSON lines. */
  exportRecords(query: RowQuery, path: string, replace: boolean, capture: NamedCapture): Promise<Outcome>;
  /** Starts a new capture once the run has begun. The user must have allowed it. */
  startRun(request: RunRequest, capture: NamedCapture): Promise<Outcome>;
  /** Resolves once the check runs. Unless it joins the running proxy, it starts a new capture. */
  runCheck(plan: CheckPlan, capture: NamedCapture): Promise<Outcome>;
  /** Stops the proxy and removes temporary files. */
  shutDown(): Promise<void>;
}
