// The thread that relays and records. It does nothing else, so no dialog or filter can stall traffic.

import { performance } from 'node:perf_hooks';
import { parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import type { Outcome } from '../../shared/api/engine.ts';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import type { EventOf } from '../../shared/capture/events.ts';
import type { FaultSetting, FaultStatus } from '../../shared/faults/rule-set.ts';
import type { ProxyAnswer } from '../../shared/hooks/messages.ts';
import type { OptionsChange } from '../../shared/options/changes.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import type { Struct } from '../../shared/protocol/value.ts';
import type { Amendment } from '../capture/format.ts';
import { LogRecorder, type RecordingLimits } from '../capture/log-recorder.ts';
import { type LogTarget, LogWriter, type Unwritten } from '../capture/log-writer.ts';
import { now } from '../clock.ts';
import { outcomeOf } from '../outcome.ts';
import type { Faults } from '../proxy/faults.ts';
import { KafkaProxy } from '../proxy/proxy.ts';
import { parseSettings } from '../proxy/settings.ts';
import type { ProxiedClient } from '../run/client-proxies.ts';
import { type HookOptions, HookServer } from '../run/hook-server.ts';

export interface RelayProgress {
  /** Traffic has kept the thread at work for most of the time since the last progress. */
  busy?: boolean;
  /** The log is whole up to this byte. */
  written: number;
  /** What follows it while writing fails. Each part is sent once, and again if it grows. */
  unwritten: Unwritten[];
  dropped: number;
  /** Why the log cannot be written just now. */
  failure: string | undefined;
  /** Entries that were replaced since the last report. */
  amendments: Amendment[];
  faults: FaultStatus[];
}

export interface RelayCalls {
  start(options: ProxyOptions, files: TlsFiles, target: LogTarget): Promise<Outcome>;
  listenForHooks(options: HookOptions, target: LogTarget): Promise<Outcome>;
  /** After `listenForHooks`, for a librdkafka client that has no hook to ask. */
  proxyClient(client: ProxiedClient): Promise<ProxyAnswer['changes']>;
  /** After `start`. It also resumes a suspended proxy. */
  changeOptions(change: OptionsChange, files: TlsFiles): Promise<Outcome>;
  /** Stops the proxy, but keeps the log open and its secrets' numbers, for `changeOptions`. */
  suspend(): Promise<void>;
  /** After `start`. `topics` are the names of the topic ids seen so far, as `TopicNames.known` gives them. */
  setFaults(rules: FaultSetting[], topics: Struct): Promise<Outcome>;
  setCheckedFamily(label: string | undefined): Promise<void>;
  /** Only its keyed hash is kept. */
  addSecret(secret: string): Promise<void>;
  secretsAmong(words: string[]): Promise<string[]>;
  addSchema(schema: EventOf<'schema'>): Promise<void>;
  /** Ends the traffic, and leaves the log open. */
  stopSources(): Promise<void>;
  /** Each of these sends a `progress` before it resolves. */
  flush(): Promise<void>;
  stop(): Promise<void>;
}

export interface RelayEvents {
  progress(progress: RelayProgress): void;
}

/** The engine hears of a busy log this often at most, and of a quiet one at once. */
const PROGRESS_MS = 20;
const BUSY_SHARE = 0.6;

let writer: LogWriter | undefined;
let recorder: LogRecorder | undefined;
const proxies: KafkaProxy[] = [];
/** They outlast a change of options, and the proxy's end. */
let faults: Faults | undefined;
let hooks: HookServer | undefined;
let suspended = false;
let followed = false;
/** A source has stopped, and the log has yet to say so. */
let stopDue = false;
let reporting: NodeJS.Timeout | undefined;
let utilization = performance.eventLoopUtilization();

function progress(): RelayProgress {
  const unwritten = writer?.failure ? writer.shareUnwritten() : [];
  const amendments = recorder?.takeAmendments() ?? [];
  const dropped = recorder?.dropped ?? 0;
  return {
    faults: faults?.rules.status() ?? [],
    written: writer?.written ?? 0,
    unwritten,
    dropped,
    failure: writer?.failure,
    amendments,
  };
}

/** Sends no progress before the engine's first flush, as the engine could not yet read the unwritten parts. */
function report(): void {
  if (reporting || !followed) return;
  reporting = setTimeout(() => {
    reporting = undefined;
    const busy = performance.eventLoopUtilization(utilization).utilization > BUSY_SHARE;
    utilization = performance.eventLoopUtilization();
    engine.progress({ ...progress(), busy });
  }, PROGRESS_MS);
}

/** The first source opens the log, and later ones record into it too. */
function sharedRecorder(target: LogTarget, limits: RecordingLimits): LogRecorder {
  if (recorder) return recorder;
  writer = new LogWriter(target);
  writer.onProgress = report;
  // Dropped frames cause no write, so a timer reports them.
  setInterval(() => {
    recorder?.tick(now());
    if (recorder?.dropped) report();
  }, 1000);
  recorder = new LogRecorder(writer, limits);
  return recorder;
}

const calls: RelayCalls = {
  start: (options, files, target) =>
    outcomeOf(async () => {
      const settings = parseSettings(options);
      proxies.push(
        await KafkaProxy.start(settings, options, () => sharedRecorder(target, settings.recording), files),
      );
    }),
  listenForHooks: (options, target) =>
    outcomeOf(async () => {
      hooks = await HookServer.start(options.channelFile, sharedRecorder(target, options.recording));
    }),
  proxyClient: async (client) => hooks?.proxies.open(client),
  changeOptions: (change, files) =>
    outcomeOf(async () => {
      const [proxy] = proxies;
      if (!proxy) throw new Error('No proxy was started');
      proxies[0] = await proxy.change(parseSettings(change.options), files, change);
      suspended = false;
    }),
  async suspend() {
    suspended = true;
    for (const proxy of proxies) proxy.stop();
    recorder?.stop(now());
  },
  setFaults: (rules, topics) =>
    outcomeOf(() => {
      faults = proxies[0]?.faults;
      faults?.rules.topics.learn(topics);
      faults?.set(rules);
    }),
  async setCheckedFamily(label) {
    for (const proxy of proxies) proxy.checkedFamily = label;
  },
  secretsAmong: async (words) => recorder?.secretsAmong(words) ?? [],
  async addSecret(secret) {
    recorder?.identify(Buffer.from(secret));
  },
  async flush() {
    await writer?.flush();
    followed = true;
    engine.progress(progress());
  },
  async addSchema(schema) {
    recorder?.event({ ...schema, time: now() });
  },
  async stopSources() {
    stopDue ||= (proxies.length > 0 && !suspended) || hooks !== undefined;
    for (const proxy of proxies.splice(0)) proxy.stop();
    await hooks?.stop();
    hooks = undefined;
  },
  async stop() {
    await calls.stopSources();
    if (stopDue) recorder?.stop(now());
    stopDue = false;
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
