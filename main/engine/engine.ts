import { basename } from 'node:path';
import type { CheckPlan, CheckReport } from '../../shared/api/check.ts';
import type { ClientGroup } from '../../shared/api/connections.ts';
import type { Diff, DiffApi, DiffChoices, DiffQuery } from '../../shared/api/diff.ts';
import type { EngineApi, EngineFiles, Outcome } from '../../shared/api/engine.ts';
import type { ExportPreview, ExportRequest } from '../../shared/api/export.ts';
import type { Diagnosis } from '../../shared/api/findings.ts';
import type { FrameForm, RowDetail } from '../../shared/api/frame-detail.ts';
import type { Handshake } from '../../shared/api/handshake.ts';
import type { ProxyOptions } from '../../shared/api/proxy-options.ts';
import type { BatchLine, RecordDetail, RecordPage } from '../../shared/api/records.ts';
import type { FilterTerm, RowPage, RowQuery } from '../../shared/api/rows.ts';
import type { CaptureStatus, Status } from '../../shared/api/status.ts';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import type { Traffic, VersionTable } from '../../shared/api/traffic.ts';
import { copyOf, NO_BYTES } from '../../shared/bytes.ts';
import { jsonLine } from '../../shared/describe/json.ts';
import { listClients } from '../../shared/diagnosis/client-list.ts';
import { diagnose } from '../../shared/diagnosis/diagnose.ts';
import { NOTHING_SEEN, type SeenValues } from '../../shared/filter/complete.ts';
import { MAX_BYTES_PER_CALL, MAX_ROWS_PER_CALL } from '../../shared/limits.ts';
import type { GroupBlob } from '../../shared/records/group-blobs.ts';
import type { ClientSetup } from '../../shared/tls/client-settings.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Capture } from '../capture/capture.ts';
import { nearestError } from '../capture/error-rows.ts';
import { fieldTerms, rowTerms } from '../capture/filter-terms.ts';
import { RowQueries } from '../capture/row-queries.ts';
import type { RowList } from '../capture/row-span.ts';
import { rowAt, rowDetail, rowJson } from '../capture/rows.ts';
import { saveLog } from '../capture/save.ts';
import { SeenValuesIndex } from '../capture/seen-values.ts';
import { FrameRecords } from '../records/frame-records.ts';
import { groupBlobsAt } from '../records/group-blobs.ts';
import { Statistics } from '../traffic/statistics.ts';
import { CheckRunner } from './check-runner.ts';
import { Comparisons } from './comparisons.ts';
import { openFile } from './opened-file.ts';
import { outcomeOf } from './outcome.ts';
import { Recording } from './recording.ts';
import type { Source, SourceOptions } from './source.ts';

export interface EngineOptions extends Pick<SourceOptions, 'scratch'> {
  relayThread: URL;
}

interface Current {
  id: number;
  source: Source;
  queries: RowQueries;
  /** The last rows listed at the end. Most are asked for again, and each may take megabytes to read. */
  tail?: RowPage['rows'];
  seen: SeenValuesIndex;
  records: FrameRecords;
  comparisons: Comparisons;
  statistics: Statistics;
  name: string | null;
  /** How many of its rows are in a file of the user's. */
  savedRows: number;
}

/** Holds one capture at a time, and answers a window's questions about it. */
export class Engine implements EngineApi, EngineFiles {
  private readonly options: EngineOptions & SourceOptions;
  private current: Current | undefined;
  private captures = 0;
  private revision = 0;
  private readonly waiting: (() => void)[] = [];
  private previewing = new AbortController();
  private readonly running = new AbortController();
  private readonly checks = new CheckRunner({
    engine: this,
    source: () => this.current?.source,
    changed: () => this.changed(),
  });
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(options: EngineOptions) {
    this.options = { ...options, changed: () => this.changed() };
  }

  async nextStatus(seen: number): Promise<Status> {
    if (seen === this.revision) await new Promise<void>((resolve) => this.waiting.push(resolve));
    return { revision: this.revision, capture: this.current ? statusOf(this.current) : null };
  }

  startProxy(options: ProxyOptions, tlsFiles?: TlsFiles): Promise<Outcome> {
    return this.change(async () => {
      const previous = this.current?.source;
      if (previous instanceof Recording && previous.holdsPortOf(options)) await previous.stop();
      const recording = await Recording.start(options, { ...this.options, tlsFiles });
      await this.replace(recording, null);
    });
  }

  async startDemo(): Promise<Outcome> {
    return (await import('../demo/demo.ts')).runDemo(this);
  }

  async clientSetup(): Promise<ClientSetup | null> {
    return this.current?.source instanceof Recording ? this.current.source.clientSetup : null;
  }

  runCheck(plan: CheckPlan): Promise<Outcome> {
    return this.checks.start(plan);
  }

  async checkReport(): Promise<CheckReport | null> {
    return this.checks.report;
  }

  async cancelCheck(): Promise<void> {
    this.checks.cancel();
  }

  async stopProxy(): Promise<void> {
    this.checks.cancel();
    await this.change(async () => this.current?.source.stop());
  }

  async closeCapture(): Promise<void> {
    await this.change(() => this.replace(undefined, null));
  }

  openCapture(path: string): Promise<Outcome> {
    return this.change(async () => this.replace(await openFile(path, this.options), basename(path)));
  }

  saveCapture(path: string, replace: boolean): Promise<Outcome> {
    return this.change(async () => {
      const { current } = this;
      if (!current) throw new UserError('There is no capture to save');
      await current.source.settled();
      const { rows } = current.source.capture.index;
      await saveLog(current.source.capture.log, { path, replace });
      Object.assign(current, { name: basename(path), savedRows: rows });
    });
  }

  exportCapture(request: ExportRequest, path: string, replace: boolean): Promise<Outcome> {
    return this.change(async () => {
      const source = this.current?.source;
      if (!source) throw new UserError('There is no capture to export');
      await source.settled();
      const { exportCapture } = await import('../export/export.ts');
      const job = { signal: this.running.signal, scratch: this.options.scratch };
      await exportCapture(source.capture, request, { path, replace }, job);
    });
  }

  async exportPreview(request: ExportRequest): Promise<ExportPreview> {
    const { capture } = this;
    if (!capture) throw new UserError('There is no capture to export');
    this.previewing.abort();
    this.previewing = new AbortController();
    const job = { signal: this.previewing.signal, scratch: this.options.scratch };
    return (await import('../export/preview.ts')).previewExport(capture, request, job);
  }

  shutDown(): Promise<void> {
    this.running.abort(new UserError('Kaftap was closed before the export was done'));
    return this.closeCapture();
  }

  async rows(query: RowQuery, start: number, count: number): Promise<RowPage> {
    if (!this.current) return { total: 0, searched: 1, start: 0, rows: [] };
    const { capture } = this.current.source;
    const list = this.current.queries.show(query);
    const most = Math.min(count, MAX_ROWS_PER_CALL);
    const first = start < 0 ? Math.max(0, list.length - most) : start;
    const places = Array.from(
      { length: Math.max(0, Math.min(most, list.length - first)) },
      (_, at) => first + at,
    );
    const known = new Map(start < 0 ? this.current.tail?.map((listed) => [listed.row, listed]) : []);
    const rows = places
      .map((position) => list.rowAt(position))
      .flatMap((row) => known.get(row) ?? rowAt(capture, row) ?? []);
    if (start < 0) this.current.tail = rows;
    return { total: list.length, searched: list.searched, start: first, rows };
  }

  async position(query: RowQuery, row: number): Promise<number | null> {
    const passed = (list: RowList): boolean => list.length > 0 && list.rowAt(list.length - 1) >= row;
    return (await this.current?.queries.search(query, passed))?.positionOf(row) ?? null;
  }

  async errorRow(query: RowQuery, from: number | null, step: 1 | -1): Promise<number | null> {
    const { current } = this;
    const list = await current?.queries.search(query, () => false);
    return current && list ? nearestError(current.source.capture, list, from, step) : null;
  }

  async filterValues(): Promise<{ seen: SeenValues; complete: boolean }> {
    return this.current?.seen.values() ?? { seen: NOTHING_SEEN, complete: true };
  }

  async rowTerms(row: number): Promise<FilterTerm[]> {
    return this.capture ? rowTerms(this.capture, row) : [];
  }

  async fieldTerms(row: number, start: number, end: number): Promise<FilterTerm[]> {
    return this.capture ? fieldTerms(this.capture, row, start, end) : [];
  }

  async rowOfFrame(id: number): Promise<number | null> {
    const row = this.capture?.index.rowOfFrame(id) ?? -1;
    return row < 0 ? null : row;
  }

  async rowDetail(row: number): Promise<RowDetail | null> {
    return (this.capture && rowDetail(this.capture, row)) ?? null;
  }

  async rowJson(row: number): Promise<string | null> {
    const object = this.capture && rowJson(this.capture, row);
    return object ? jsonLine(object) : null;
  }

  async frameBytes(row: number, form: FrameForm, start: number, length: number): Promise<Uint8Array> {
    const frame = this.capture?.frameAt(row);
    const bytes = (form === 'received' ? frame?.bytes : frame?.forwarded) ?? NO_BYTES;
    return copyOf(bytes.subarray(start, start + Math.min(length, MAX_BYTES_PER_CALL)));
  }

  async records(row: number, start: number, count: number): Promise<RecordPage> {
    return this.current?.records.page(row, start, count) ?? { total: 0, searched: 1, start: 0, lines: [] };
  }

  async recordDetail(row: number, line: number): Promise<RecordDetail | BatchLine | null> {
    return this.current?.records.detail(row, line) ?? null;
  }

  async groupBlobs(row: number): Promise<GroupBlob[]> {
    return this.capture ? groupBlobsAt(this.capture, row) : [];
  }

  async clients(): Promise<{ groups: ClientGroup[]; more: number }> {
    return this.capture ? listClients(this.capture.casebook) : { groups: [], more: 0 };
  }

  async diagnosis(): Promise<Diagnosis> {
    return this.capture ? diagnose(this.capture.casebook) : { findings: [], seen: [] };
  }

  async handshake(connection: number): Promise<Handshake | null> {
    return this.capture?.handshake(connection) ?? null;
  }

  openOtherCapture(path: string): Promise<Outcome> {
    return this.change(() => this.opened.comparisons.openOther(path, this.options));
  }

  async closeOtherCapture(): Promise<void> {
    await this.change(async () => this.current?.comparisons.closeOther());
  }

  async diff(query: DiffQuery): Promise<Diff> {
    return this.opened.comparisons.diff(query);
  }

  async diffChoices(): Promise<DiffChoices> {
    return this.opened.comparisons.choices();
  }

  async diffSuggestion(connection: number | null): ReturnType<DiffApi['diffSuggestion']> {
    return this.opened.comparisons.suggest(connection);
  }

  async traffic(from: number): Promise<Traffic> {
    return this.opened.statistics.traffic(from);
  }

  async versions(broker: string | null): Promise<VersionTable> {
    return this.opened.statistics.versions.table(broker, this.opened.source.status().recording);
  }

  setCap(apiKey: number, range: string): Promise<Outcome> {
    return this.change(async () => {
      const { source } = this.opened;
      if (!(source instanceof Recording)) throw new UserError('Caps apply only to a running proxy');
      await source.setCap(apiKey, range);
    });
  }

  private get opened(): Current {
    if (!this.current) throw new UserError('No capture is open');
    return this.current;
  }

  private get capture(): Capture | undefined {
    return this.current?.source.capture;
  }

  /** Starts, stops, opens and saves take turns, so that none finds its capture closed under it. */
  private change(action: () => Promise<void>): Promise<Outcome> {
    const outcome = this.lastChange.then(() => outcomeOf(action)).finally(() => this.changed());
    this.lastChange = outcome.catch(() => {});
    return outcome;
  }

  /** A source with a name is a file of the user's, so none of it is unsaved. */
  private async replace(source: Source | undefined, name: string | null): Promise<void> {
    this.checks.leave();
    const previous = this.current;
    this.current = source && {
      id: ++this.captures,
      source,
      queries: new RowQueries(source.capture),
      seen: new SeenValuesIndex(source.capture),
      records: new FrameRecords(source.capture),
      comparisons: new Comparisons(source.capture),
      statistics: new Statistics(source.capture),
      name,
      savedRows: name === null ? 0 : Infinity,
    };
    previous?.queries.close();
    this.previewing.abort();
    await previous?.comparisons.closeOther();
    await previous?.source.close();
  }

  private changed(): void {
    this.revision++;
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}

function statusOf({ id, source, name, savedRows }: Current): CaptureStatus {
  const { index, log, setup, brokers, connections, casebook } = source.capture;
  return {
    ...source.status(),
    id,
    name,
    unsaved: index.rows > savedRows && !setup?.options.replay,
    setup,
    brokers,
    startedAt: index.rows > 0 ? (index.time[0] ?? null) : null,
    rows: index.rows,
    frames: index.frames,
    connections: connections.size,
    openConnections: casebook.openCount,
    bytes: log.scanned,
  };
}
