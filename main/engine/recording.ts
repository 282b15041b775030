import { basename } from 'node:path';
import type { Outcome } from '../../shared/api/engine.ts';
import type { Notice } from '../../shared/api/status.ts';
import {
  TLS_FILE_NAMES,
  type TlsFileLabels,
  type TlsFileOption,
  type TlsFiles,
} from '../../shared/api/tls-files.ts';
import type { ClientSetup } from '../../shared/clients/snippets.ts';
import { requireRules } from '../../shared/faults/rule.ts';
import type { FaultSetting } from '../../shared/faults/rule-set.ts';
import { changedOptions } from '../../shared/options/changes.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { withCap } from '../../shared/rewrite/caps.ts';
import { UserError } from '../../shared/user-error.ts';
import { Capture } from '../capture/capture.ts';
import { refuseMisleadingName } from '../capture/file-names.ts';
import { Indexer } from '../capture/indexer.ts';
import { refuseLiveFile } from '../capture/live-lock.ts';
import { LogReader } from '../capture/log-reader.ts';
import type { LogTarget } from '../capture/log-writer.ts';
import type { Source, SourceOptions, SourceStatus } from '../capture/source.ts';
import { removeTemporaryLog, temporaryLogPath } from '../capture/temporary-log.ts';
import { now } from '../clock.ts';
import { orThrow } from '../outcome.ts';
import { parseSettings } from '../proxy/settings.ts';
import { TargetWatch } from '../proxy/target-watch.ts';
import { SchemaSearch } from '../records/schema-search.ts';
import type { Registry } from '../registry/registry.ts';
import type { HookOptions } from '../run/hook-server.ts';
import { changedFiles, withKeptFiles } from '../tls/changed-files.ts';
import { clientSetup } from '../tls/client-setup.ts';
import { LiveFile } from './live-file.ts';
import { Relay } from './relay.ts';
import type { RelayCalls, RelayProgress } from './relay-thread.ts';

/** A missing response is a finding too, so the diagnosis gets the current time this often. */
const TICK_MS = 1000;
const FAULTS_NOT_APPLIED = 'Until then, no fault rule can hit that client.';
export const FAULTS_NEED_PROXY = 'Faults apply only to a running proxy';

export interface RecordingOptions extends SourceOptions {
  relayThread: URL;
  /** Without it, the log is a temporary file. */
  write?: LogTarget;
  tlsFiles?: TlsFiles;
  /** For a proxy: the fault rules that it starts with. */
  faults?: string[];
  /** The proxy is a window's: its options can be changed, and its status says when no target can be reached. */
  interactive?: boolean;
  /** Its schemas go into the log, as records name them. The recording closes it. */
  registry?: Registry;
}

/** A running proxy or the hooks of a run, and the capture that they fill. */
export class Recording implements Source {
  readonly capture: Capture;
  /** Undefined once the recording has stopped for good. */
  relay: Relay | undefined;
  /** Why the proxy died, if it did. */
  crash: Error | undefined;
  clientSetup: ClientSetup | null = null;
  /** Undefined for a temporary log. */
  readonly file: LiveFile | undefined;

  private readonly path: string;
  private readonly interactive: boolean;
  private maxBytes: number;
  /** Only in memory, so that a change of options need not ask for them again. */
  private tlsFiles: TlsFiles = {};
  private watch: TargetWatch | undefined;
  private failedBootstraps = 0;
  private suspended = false;
  private readonly indexer: Indexer;
  private readonly registry: Registry | undefined;
  private readonly schemaSearch: SchemaSearch;
  private readonly changed: () => void;
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private progress: RelayProgress = {
    written: 0,
    unwritten: [],
    amendments: [],
    faults: [],
    dropped: 0,
    failure: undefined,
  };
  private stopping: Promise<void> | undefined;

  /** Resolves once the proxy listens, with `capture.setup` saying where. */
  static async start(proxy: ProxyOptions, options: RecordingOptions): Promise<Recording> {
    const { tlsFiles = {}, faults = [] } = options;
    requireRules(faults);
    const recording = await Recording.begin(
      options,
      parseSettings(proxy).recording.maxBytes,
      (calls, target) => calls.start(proxy, tlsFiles, target),
    );
    if (faults.length > 0) await recording.setFaults(faults.map((rule) => ({ rule, on: true })));
    await recording.adopt(proxy, tlsFiles);
    return recording;
  }

  /** Resolves once hooks can find Kaftap through the channel file. */
  static listenForHooks(hooks: HookOptions, options: RecordingOptions): Promise<Recording> {
    return Recording.begin(options, hooks.recording.maxBytes, (calls, target) =>
      calls.listenForHooks(hooks, target),
    );
  }

  private static async begin(
    options: RecordingOptions,
    maxBytes: number,
    start: (calls: RelayCalls, target: LogTarget) => Promise<Outcome>,
  ): Promise<Recording> {
    if (options.write) {
      refuseMisleadingName(options.write.path, 'kaftap');
      await refuseLiveFile(options.write.path);
    }
    const target = options.write ?? { path: temporaryLogPath(options.scratch), replace: false };
    let recording: Recording | undefined;
    const relay = await Relay.start(options.relayThread, (calls) => start(calls, target), {
      progress: (progress) => recording?.advance(progress),
      crashed: (error) => recording?.crashed(error),
    });
    recording = new Recording(relay, target.path, maxBytes, options);
    await recording.settled();
    recording.file?.look(recording.progress.written);
    return recording;
  }

  private constructor(
    relay: Relay,
    path: string,
    maxBytes: number,
    { changed, write, registry, findingsOnly, interactive = false }: RecordingOptions,
  ) {
    this.interactive = interactive;
    this.relay = relay;
    this.path = path;
    this.maxBytes = maxBytes;
    this.changed = changed;
    this.capture = new Capture(new LogReader(path), { findingsOnly });
    this.indexer = new Indexer(this.capture, changed);
    this.registry = registry;
    this.schemaSearch = new SchemaSearch(this.capture);
    if (registry) this.keepSchemasOf(registry);
    this.file = write && new LiveFile(path, this.capture);
  }

  /** Why the file lacks the end of the capture, if it does. */
  get writeFailure(): string | undefined {
    return this.progress.failure;
  }

  get isChangeable(): boolean {
    const { setup } = this.capture;
    return this.interactive && !this.stopping && !!setup && !setup.options.replay;
  }

  private get takesFaults(): boolean {
    const { setup } = this.capture;
    return !!this.relay && !this.suspended && !!setup && !setup.options.replay;
  }

  /** The frames that are whole on the disk. The capture's others are only in memory. */
  framesWritten(): number {
    return this.file?.framesUpTo(this.progress.written) ?? 0;
  }

  /** Whether a proxy with these options could start only after this one stops. Bad options are refused. */
  holdsPortOf(options: ProxyOptions): boolean {
    return this.capture.setup?.listen.endsWith(`:${parseSettings(options).listen.port}`) ?? false;
  }

  status(): SourceStatus {
    const { failure, dropped, faults } = this.progress;
    const notices: Notice[] = this.capture.notices.concat(
      this.indexer.failure ?? [],
      this.file?.notices ?? [],
    );
    if (failure) {
      const message = `The capture cannot be written: ${failure}. Traffic is still relayed and diagnosed, and the newest of it is only in memory.`;
      notices.push({ code: 'write-failed', message });
    }
    const relayed = notices.findIndex(({ code }) => code === 'tls-relayed');
    if (notices[relayed] && faults.some(({ on }) => on))
      notices[relayed] = {
        ...notices[relayed],
        message: `${notices[relayed].message} ${FAULTS_NOT_APPLIED}`,
      };
    if (this.crash)
      notices.push({ code: 'proxy-crashed', message: `The proxy stopped: ${this.crash.message}` });
    return {
      recording: !!this.relay && !this.suspended,
      changeable: this.isChangeable ? { files: this.fileLabels() } : undefined,
      unreachable: this.watch?.unreachable,
      faults: this.takesFaults ? faults : undefined,
      loading: null,
      maxBytes: this.maxBytes,
      droppedFrames: dropped,
      notices,
    };
  }

  async settled(): Promise<void> {
    await (this.stopping ?? this.relay?.calls.flush());
    await this.indexer.catchUp();
  }

  async setCheckedFamily(label: string | undefined): Promise<void> {
    await this.relay?.calls.setCheckedFamily(label);
  }

  /** Those of these words that a login has carried as its secret. None once the recording has stopped. */
  async secretsAmong(words: string[]): Promise<string[]> {
    return (!this.stopping && (await this.relay?.calls.secretsAmong(words))) || [];
  }

  async addSecret(secret: string): Promise<void> {
    await this.relay?.calls.addSecret(secret);
  }

  /** Resolves once the capture's `setup` shows the new caps. */
  async setCap(apiKey: number, range: string): Promise<void> {
    const options = this.status().recording && this.capture.setup?.options;
    if (!options) throw new UserError('The proxy has stopped, so there is nothing to cap');
    await this.changeOptions({ ...options, caps: withCap(options, apiKey, range) }, {}, TLS_FILE_NAMES);
  }

  /** Resolves once the status shows them. */
  async setFaults(rules: FaultSetting[]): Promise<void> {
    if (!this.relay || !this.takesFaults) throw new UserError(FAULTS_NEED_PROXY);
    await this.settled();
    orThrow(await this.relay.calls.setFaults(rules, this.capture.topics.known()));
    await this.settled();
  }

  /** As `EngineApi.changeOptions`. Resolves once the capture's `setup` shows them. */
  async changeOptions(
    options: ProxyOptions,
    chosen: TlsFiles,
    keep: readonly TlsFileOption[],
  ): Promise<void> {
    const { relay, capture } = this;
    if (!relay || !capture.setup) throw new UserError('The proxy has stopped');
    const files = withKeptFiles(chosen, this.tlsFiles, keep);
    const change = { before: capture.setup.options, options, files: changedFiles(this.tlsFiles, files) };
    if (!this.suspended && changedOptions(change).length === 0) return;
    orThrow(await relay.calls.changeOptions(change, files));
    this.suspended = false;
    await this.settled();
    await this.adopt(options, files);
  }

  /** Stops the proxy in a way that `changeOptions` can undo. */
  async suspend(): Promise<void> {
    if (this.suspended) return;
    this.suspended = true;
    this.stopWatching();
    await this.relay?.calls.suspend();
    await this.settled();
  }

  stop(): Promise<void> {
    this.stopping ??= this.finish();
    return this.stopping;
  }

  async close(): Promise<void> {
    this.indexer.stop();
    await this.stop();
    this.capture.schemas.use(undefined);
    await this.registry?.close();
    this.capture.log.close();
    removeTemporaryLog(this.path);
  }

  private async adopt(options: ProxyOptions, files: TlsFiles): Promise<void> {
    const settings = parseSettings(options);
    this.tlsFiles = files;
    this.maxBytes = settings.recording.maxBytes;
    this.stopWatching();
    if (this.isChangeable) this.watch = new TargetWatch(settings, this.changed);
    this.clientSetup = await clientSetup(this.capture.setup, files);
  }

  private fileLabels(): TlsFileLabels {
    const labels: TlsFileLabels = {};
    for (const option of TLS_FILE_NAMES) {
      const file = this.tlsFiles[option];
      if (file) labels[option] = basename(file.name);
    }
    return labels;
  }

  private stopWatching(): void {
    this.watch?.stop();
    this.watch = undefined;
  }

  private keepSchemasOf(registry: Registry): void {
    this.capture.schemas.use(registry);
    // One that comes after the log has closed is still in any copy of it.
    this.capture.schemas.onFetched = (schema) => this.relay?.calls.addSchema(schema).catch(() => {});
  }

  private async finish(): Promise<void> {
    const { relay } = this;
    this.tlsFiles = {};
    this.stopWatching();
    clearInterval(this.ticker);
    if (relay && this.registry) {
      await relay.calls.stopSources();
      await relay.calls.flush();
      await this.indexer.catchUp();
      await this.schemaSearch.finish();
    }
    await relay?.stop();
    this.relay = undefined;
    this.file?.look(this.progress.written);
    this.file?.unlock();
    await this.indexer.catchUp();
  }

  private advance(progress: RelayProgress): void {
    this.progress = progress;
    this.capture.amend(progress.amendments);
    if (progress.busy) this.indexer.giveWay();
    void this.indexer.catchUp(this.capture.log.extend(progress.written, progress.unwritten));
  }

  private crashed(error: Error): void {
    this.crash = error;
    this.relay = undefined;
    void this.stop();
  }

  /** While the index lags behind the wire, a request that looks unanswered may have its response in the log. */
  private tick(): void {
    // The indexer reports a log that cannot be read.
    if (this.registry) this.schemaSearch.catchUp().catch(() => {});
    if (this.file?.look(this.progress.written)) this.changed();
    if (this.capture.failedBootstraps > this.failedBootstraps) this.watch?.look();
    this.failedBootstraps = this.capture.failedBootstraps;
    const current = !this.suspended && this.capture.log.scanned >= this.indexer.end;
    if (current && this.capture.diagnoser.advanceTo(now())) this.changed();
  }
}
