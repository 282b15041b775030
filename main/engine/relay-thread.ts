// The thread that relays and records. It does nothing else, so no dialog or filter can stall traffic.
import { parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import type { Outcome } from '../../shared/api/engine.ts';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { parseVersionPolicy } from '../../shared/rewrite/versions.ts';
import type { Amendment } from '../capture/format.ts';
import { LogRecorder } from '../capture/log-recorder.ts';
import { type LogTarget, LogWriter, type Unwritten } from '../capture/log-writer.ts';
import { now } from '../clock.ts';
import { outcomeOf } from '../outcome.ts';
import { KafkaProxy } from '../proxy/proxy.ts';
import { parseSettings } from '../proxy/settings.ts';
import { type HookOptions, HookServer } from '../run/hook-server.ts';

export interface RelayProgress {
  /** The log is whole up to this byte. */
  written: number;
  /** What follows it while writing fails. Each part is sent once, and again if it grows. */
  unwritten: Unwritten[];
  dropped: number;
  /** Why the log cannot be written just now. */
  failure: string | undefined;
  /** Entries that were replaced since the last report. */
  amendments: Amendment[];
}

export interface RelayCalls {
  start(options: ProxyOptions, files: TlsFiles, target: LogTarget): Promise<Outcome>;
  listenForHooks(options: HookOptions, target: LogTarget): Promise<Outcome>;
  /** In place of all caps so far, for new connections. They must be valid. */
  setCaps(caps: string[]): Promise<void>;
  setCheckedFamily(label: string | undefined): Promise<void>;
  /** Only its keyed hash is kept. */
  addSecret(secret: string): Promise<void>;
  /** Each of these sends a `progress` before it resolves. */
  flush(): Promise<void>;
  stop(): Promise<void>;
}

export interface RelayEvents {
  progress(progress: RelayProgress): void;
}

/** The engine hears of a busy log this often at most, and of a quiet one at once. */
const PROGRESS_MS = 20;

let writer: LogWriter | undefined;
let recorder: LogRecorder | undefined;
let proxy: KafkaProxy | undefined;
let hooks: HookServer | undefined;
let followed = false;
let reporting: NodeJS.Timeout | undefined;

function progress(): RelayProgress {
  const unwritten = writer?.failure ? writer.shareUnwritten() : [];
  const amendments = recorder?.takeAmendments() ?? [];
  const dropped = recorder?.dropped ?? 0;
  return { written: writer?.written ?? 0, unwritten, dropped, failure: writer?.failure, amendments };
}

/** The engine hears nothing before its first flush, as it could not yet take the unwritten parts. */
function report(): void {
  if (reporting || !followed) return;
  reporting = setTimeout(() => {
    reporting = undefined;
    engine.progress(progress());
  }, PROGRESS_MS);
}

function openLog(target: LogTarget): LogWriter {
  writer = new LogWriter(target);
  writer.onProgress = report;
  // Dropped frames cause no write, so they are reported by the clock.
  setInterval(() => {
    recorder?.tick(now());
    if (recorder?.dropped) report();
  }, 1000);
  return writer;
}

const calls: RelayCalls = {
  start: (options, files, target) =>
    outcomeOf(async () => {
      proxy = await KafkaProxy.start(parseSettings(options), options, () => openLog(target), files);
      recorder = proxy.recorder;
    }),
  listenForHooks: (options, target) =>
    outcomeOf(async () => {
      recorder = new LogRecorder(openLog(target), options.recording);
      hooks = await HookServer.start(options.channelFile, recorder);
    }),
  async setCaps(caps) {
    if (!proxy) return;
    proxy.settings.versions = parseVersionPolicy(proxy.settings.versions.mode, caps);
    proxy.recorder.event({ type: 'caps', time: now(), caps });
  },
  async setCheckedFamily(label) {
    if (proxy) proxy.checkedFamily = label;
  },
  async addSecret(secret) {
    proxy?.recorder.identify(Buffer.from(secret));
  },
  async flush() {
    await writer?.flush();
    followed = true;
    engine.progress(progress());
  },
  async stop() {
    proxy?.stop();
    await hooks?.stop();
    proxy = hooks = undefined;
    await writer?.close();
    clearTimeout(reporting);
    engine.progress(progress());
  },
};

const engine = createBirpc<RelayEvents, RelayCalls>(calls, {
  post: (message) => parentPort?.postMessage(message),
  on: (receive) => parentPort?.on('message', receive),
  eventNames: ['progress'],
});
