// The *engine* holds the capture that a window shows, and answers the calls in `shared/api/engine.ts`. A *source*
// fills the capture: a `Recording` of a proxy or of hooks, or an opened file. A recording relays and writes its log
// on a thread of its own, `relay-thread.ts`. The engine's *owner* is the front that created it.

import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CheckPlan, CheckReport } from '../../shared/api/check.ts';
import type { DecodingState, RegistrySettings } from '../../shared/api/decoding.ts';
import type { EngineApi, EngineFiles, Outcome } from '../../shared/api/engine.ts';
import type { ExportPreview, ExportRequest, FindingPlace, SharedFinding } from '../../shared/api/export.ts';
import { type NamedCapture, ORDER_LAPSED } from '../../shared/api/named-capture.ts';
import type { RunRequest } from '../../shared/api/run.ts';
import type { Status } from '../../shared/api/status.ts';
import type { TlsFileOption, TlsFiles } from '../../shared/api/tls-files.ts';
import type { ClientSetup } from '../../shared/clients/snippets.ts';
import type { RowQuery } from '../../shared/describe/rows.ts';
import type { FaultSetting } from '../../shared/faults/rule-set.ts';
import type { FaultSuggestion } from '../../shared/faults/suggestions.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import type { TopicFormat } from '../../shared/payloads/topic-formats.ts';
import type { SchemaFile } from '../../shared/schemas/compile.ts';
import { UserError } from '../../shared/user-error.ts';
import { faultsFor } from '../capture/fault-suggestions.ts';
import { refuseMisleadingName } from '../capture/file-names.ts';
import { readKeyLogs } from '../capture/key-logs.ts';
import type { Source, SourceOptions } from '../capture/source.ts';
import { outcomeOf } from '../outcome.ts';
import { openTlsFiles } from '../tls/proxy-tls.ts';
import { CaptureQueries } from './capture-queries.ts';
import { CheckRunner } from './check-runner.ts';
import { CurrentCapture, type Run } from './current-capture.ts';
import { Decoding } from './decoding.ts';
import { ImportedPcap } from './imported-pcap.ts';
import { openFile } from './opened-file.ts';
import { FAULTS_NEED_PROXY, Recording, type RecordingOptions } from './recording.ts';
import type { HookFolders } from './runs.ts';

/** Under a flood the index is never quite up to date. */
const MAX_SETTLE_MS = 500;
/** Most files are read whole in this time. For the others, V8 compiles the indexer before drawing takes the other core. */
const HEAD_START_MS = 400;

export interface EngineOptions extends Pick<SourceOptions, 'scratch'> {
  relayThread: URL;
  /** Without them, the engine runs nothing. */
  hooks?: HookFolders;
  /** Where the topics' formats are remembered. */
  formatsFile?: string;
}

/**
 * Holds one capture at a time: starts, opens, saves and closes it, and reports its changes. A window must pass the
 * id of the capture that it means. Only the owner may leave that out, to mean the current capture.
 */
export class Engine extends CaptureQueries implements EngineApi, EngineFiles {
  private readonly options: EngineOptions & RecordingOptions;
  private readonly choices: Decoding;
  private captures = 0;
  private revision = 0;
  private readonly waiting: (() => void)[] = [];
  private previewing = new AbortController();
  private readonly running = new AbortController();
  private readonly checks = new CheckRunner({
    engine: this,
    source: () => this.current?.source,
    capture: () => this.currentId(),
    changed: () => this.changed(),
  });
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(options: EngineOptions) {
    super();
    this.options = { ...options, interactive: true, changed: () => this.changed() };
    this.choices = new Decoding(options.formatsFile);
  }

  async nextStatus(seen: number): Promise<Status> {
    if (seen === this.revision) await new Promise<void>((resolve) => this.waiting.push(resolve));
    return this.status();
  }

  async settledStatus(): Promise<Status> {
    const source = this.current?.source;
    if (source?.status().recording)
      await Promise.race([source.settled().catch(() => {}), sleep(MAX_SETTLE_MS, undefined, { ref: false })]);
    return this.status();
  }

  startProxy(options: ProxyOptions, tlsFiles?: TlsFiles, capture?: NamedCapture): Promise<Outcome> {
    return this.change(capture, async () => {
      const previous = this.current?.source;
      if (previous instanceof Recording && previous.holdsPortOf(options)) {
        // Opens the key stores first, so that a wrong password is refused before the running proxy is stopped.
        await openTlsFiles(tlsFiles ?? {});
        await this.current?.suspend();
      }
      const recording = await Recording.start(options, { ...this.options, tlsFiles });
      await this.replace(recording, null);
    });
  }

  changeOptions(
    options: ProxyOptions,
    tlsFiles: TlsFiles,
    keep: TlsFileOption[],
    capture?: NamedCapture,
  ): Promise<Outcome> {
    return this.change(capture, async () => {
      const source = this.current?.source;
      if (!(source instanceof Recording && source.isChangeable))
        throw new UserError('This capture has no proxy whose options can be changed');
      if (this.checks.report?.running) throw new UserError('A check is still running: cancel it first');
      await source.changeOptions(options, tlsFiles, keep);
    });
  }

  startRun(request: RunRequest, capture: NamedCapture): Promise<Outcome> {
    return this.change(capture, async () => {
      const { hooks } = this.options;
      if (!hooks) throw new Error('This engine has no hooks');
      // Two captures cannot wait at the same channel file.
      if (request.kind === 'environment' && this.current?.run?.status().kind === 'environment')
        await this.current.stop();
      const { recording, run } = await (await import('./runs.ts')).startRun(request, hooks, this.options);
      await this.replace(recording, null, run);
    });
  }

  async runOutput(): Promise<{ text: string; cut: boolean }> {
    return this.current?.run?.output?.() ?? { text: '', cut: false };
  }

  stopCommand(capture: NamedCapture): Promise<Outcome> {
    return this.change(capture, async () => this.current?.run?.stop?.());
  }

  runAgain(capture: NamedCapture): Promise<Outcome> {
    return this.change(capture, async () => {
      const run = this.current?.run;
      if (!run?.again) throw new UserError('There is no command to run again');
      await run.again();
    });
  }

  /** Shows a run or a pipe that the engine's owner manages. The owner reports its changes by calling `changed`. */
  show(source: Source, name: string | null, run?: Run): Promise<Outcome> {
    return this.change(undefined, () => this.replace(source, name, run));
  }

  async startDemo(capture: NamedCapture): Promise<Outcome> {
    return (await import('../demo/demo.ts')).runDemo(this, capture);
  }

  async clientSetup(): Promise<ClientSetup | null> {
    return this.current?.source instanceof Recording ? this.current.source.clientSetup : null;
  }

  runCheck(plan: CheckPlan, capture: NamedCapture = this.currentId()): Promise<Outcome> {
    return this.checks.start(plan, capture);
  }

  async checkReport(): Promise<CheckReport | null> {
    return this.checks.report;
  }

  cancelCheck(capture: NamedCapture): Promise<Outcome> {
    return outcomeOf(() => {
      this.refuseLapsed(capture);
      this.checks.cancel();
    });
  }

  stopProxy(capture?: NamedCapture): Promise<Outcome> {
    if (!this.hasLapsed(capture)) this.checks.cancel();
    return this.change(capture, async () => this.current?.suspend());
  }

  closeCapture(capture?: NamedCapture): Promise<Outcome> {
    return this.change(capture, () => this.replace(undefined, null));
  }

  openCapture(path: string, capture?: NamedCapture, keyLogs: string[] = []): Promise<Outcome> {
    return this.change(capture, async () => {
      const keys = await readKeyLogs(keyLogs);
      const source = await openFile(path, { ...this.options, keys });
      await Promise.race([source.settled(), sleep(HEAD_START_MS, undefined, { ref: false })]);
      await this.replace(source, basename(path));
    });
  }

  addKeyLog(path: string, capture?: NamedCapture): Promise<Outcome> {
    return this.change(capture, async () => {
      const { current } = this;
      if (!(current?.source instanceof ImportedPcap))
        throw new UserError('A key log decrypts a pcap or a pcapng: open that first');
      await this.replace(await current.source.withKeyLog(path, this.options), current.status().name);
    });
  }

  /** A file that has yet to reach the user, such as a download, counts as saved only once `delivery` resolves. */
  saveCapture(
    path: string,
    replace: boolean,
    capture?: NamedCapture,
    delivery?: Promise<Outcome>,
  ): Promise<Outcome> {
    return this.write(capture, true, async () => {
      if (!this.current) throw new UserError('There is no capture to save');
      refuseMisleadingName(path, 'kaftap');
      const markSaved = await this.current.write({ path, replace });
      if (!delivery) return markSaved();
      // The caller that passed `delivery` reports its failure.
      delivery
        .then(({ ok }) => {
          if (ok) markSaved();
          this.changed();
        })
        .catch(() => {});
    });
  }

  exportCapture(
    request: ExportRequest,
    path: string,
    replace: boolean,
    capture?: NamedCapture,
  ): Promise<Outcome> {
    return this.write(capture, !!request.records, async () => {
      const source = this.current?.source;
      if (!source) throw new UserError('There is no capture to export');
      refuseMisleadingName(path, request.form);
      await source.settled();
      if (request.records) await this.current?.schemaSearch.finish();
      const { exportCapture } = await import('../export/export.ts');
      const job = { signal: this.running.signal, scratch: this.options.scratch };
      await exportCapture(source.capture, request, { path, replace }, job);
    });
  }

  exportRecords(query: RowQuery, path: string, replace: boolean, capture?: NamedCapture): Promise<Outcome> {
    return this.change(capture, async () => {
      const { source, recordLists } = this.opened;
      refuseMisleadingName(path, 'jsonl');
      await source.settled();
      await recordLists.write(query, { path, replace }, this.running.signal);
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

  async shareFinding(place: FindingPlace): Promise<SharedFinding | null> {
    const { capture } = this.opened.source;
    const job = { signal: this.running.signal, scratch: this.options.scratch };
    return (await import('../export/shared-finding.ts')).shareFinding(capture, place, job);
  }

  async shutDown(): Promise<void> {
    this.running.abort(new UserError('Kaftap was closed before the export was done'));
    await this.closeCapture();
    await this.choices.setRegistry(null);
  }

  openOtherCapture(path: string, capture?: NamedCapture): Promise<Outcome> {
    return this.change(capture, () => this.opened.comparisons.openOther(path, this.options));
  }

  closeOtherCapture(capture?: NamedCapture): Promise<Outcome> {
    return this.change(capture, async () => this.current?.comparisons.closeOther());
  }

  setCap(apiKey: number, range: string, capture?: NamedCapture): Promise<Outcome> {
    return this.change(capture, async () => {
      const { source } = this.opened;
      if (!(source instanceof Recording)) throw new UserError('Caps apply only to a running proxy');
      await source.setCap(apiKey, range);
    });
  }

  async decoding(): Promise<DecodingState> {
    return this.choices.state();
  }

  setRegistry(settings: RegistrySettings | null): Promise<Outcome> {
    return this.decide(() => this.choices.setRegistry(settings));
  }

  addSchemaFiles(files: SchemaFile[]): Promise<Outcome> {
    return this.decide(() => this.choices.addFiles(files));
  }

  removeSchemaFiles(): Promise<Outcome> {
    return this.decide(() => this.choices.setFiles([]));
  }

  setTopicFormat(format: TopicFormat): Promise<Outcome> {
    return this.decide(() => this.choices.setFormat(format));
  }

  /** For a choice about decoding, which belongs to no one capture and need not wait for its turn. */
  private decide(action: () => Promise<void> | void): Promise<Outcome> {
    return outcomeOf(action).finally(() => this.changed());
  }

  setFaults(rules: FaultSetting[], capture?: NamedCapture): Promise<Outcome> {
    return this.change(capture, async () => {
      const source = this.current?.source;
      if (!(source instanceof Recording)) throw new UserError(FAULTS_NEED_PROXY);
      await source.setFaults(rules);
    });
  }

  async faultsFor(row: number): Promise<FaultSuggestion[]> {
    return this.capture ? faultsFor(this.capture, row) : [];
  }

  /** Runs starts, stops, opens and saves one at a time, so that none has its capture closed while it works. */
  private change(capture: NamedCapture | undefined, action: () => Promise<void>): Promise<Outcome> {
    const inTurn = (): Promise<void> => {
      this.refuseLapsed(capture);
      return action();
    };
    const outcome = this.lastChange.then(() => outcomeOf(inTurn)).finally(() => this.changed());
    this.lastChange = outcome.catch(() => {});
    return outcome;
  }

  /** A `change` that writes a file, and warns if its records will not all decode from it alone. */
  private async write(
    capture: NamedCapture | undefined,
    withRecords: boolean,
    action: () => Promise<void>,
  ): Promise<Outcome> {
    let warning: string | undefined;
    const outcome = await this.change(capture, async () => {
      await action();
      if (withRecords) warning = this.current?.source.capture.schemas.shortfall;
    });
    return warning ? { ok: true, warning } : outcome;
  }

  private status(): Status {
    return { revision: this.revision, capture: this.current?.status() ?? null };
  }

  private currentId(): NamedCapture {
    return this.current ? this.captures : null;
  }

  private hasLapsed(capture: NamedCapture | undefined): boolean {
    return capture !== undefined && capture !== this.currentId();
  }

  private refuseLapsed(capture: NamedCapture | undefined): void {
    if (this.hasLapsed(capture)) throw new UserError(ORDER_LAPSED);
  }

  private async replace(source: Source | undefined, name: string | null, run?: Run): Promise<void> {
    this.checks.leave();
    const previous = this.current;
    this.current = source && new CurrentCapture(++this.captures, source, name, run);
    source?.capture.payloads.onChange(() => this.changed());
    this.choices.applyTo(source?.capture);
    this.previewing.abort();
    await previous?.close();
  }

  changed(): void {
    this.revision++;
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}
