import { writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compileJava, QUICK_JVM } from '../java.ts';
import { type ProcessResult, startProcess } from '../processes.ts';
import type { ClientJob, ClientResult, DriverInput, Settings } from './job.ts';
import { javaSettings, kafkaJsSettings, kafkaPythonSettings, librdkafkaSettings } from './native-settings.ts';
import { pythonWith } from './python.ts';

export type { Action, ClientJob, ClientResult, Login } from './job.ts';
export { recordValues } from './job.ts';

interface Driver {
  command(): Promise<[string, ...string[]]>;
  settings(job: ClientJob): Settings;
  kerberos?: true;
}

const DRIVERS_URL = new URL('drivers/', import.meta.url);
const DEFAULT_TIMEOUT_MS = 30_000;
/** A client that ignores its own time-out is killed this much later. */
const GRACE_MS = 30_000;

const python =
  (client: Parameters<typeof pythonWith>[0], file: string) => async (): ReturnType<Driver['command']> => [
    await pythonWith(client),
    '-B',
    file,
  ];

const DRIVERS = {
  kafkajs: {
    command: async () => [process.execPath, '--import', 'tsx', 'kafkajs-driver.ts'],
    settings: kafkaJsSettings,
  },
  'kafka-python-2.0.2': {
    command: python('kafka-python-2.0.2', 'kafka_python_driver.py'),
    settings: kafkaPythonSettings,
  },
  'kafka-python': {
    command: python('kafka-python', 'kafka_python_driver.py'),
    settings: kafkaPythonSettings,
  },
  'confluent-kafka-2.3': {
    command: python('confluent-kafka-2.3', 'confluent_driver.py'),
    settings: librdkafkaSettings,
  },
  'confluent-kafka': {
    command: python('confluent-kafka', 'confluent_driver.py'),
    settings: librdkafkaSettings,
  },
  java: {
    command: async () => [
      'java',
      ...[...QUICK_JVM, '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn'],
      ...['-cp', await compileJava(new URL('JavaDriver.java', DRIVERS_URL)), 'JavaDriver'],
    ],
    settings: javaSettings,
    kerberos: true,
  },
  kcat: {
    command: async () => ['python3', '-B', 'kcat_driver.py'],
    settings: librdkafkaSettings,
    kerberos: true,
  },
} satisfies Record<string, Driver>;

export type ClientName = keyof typeof DRIVERS;

export const CLIENT_NAMES = Object.keys(DRIVERS).filter((name): name is ClientName => name in DRIVERS);

export interface RunningClient {
  result: Promise<ClientResult>;
  /** Resolves once the client has done this; rejects if it ends first. */
  reached(event: 'produced' | 'paused' | 'consumed' | 'broker'): Promise<unknown>;
  resume(): void;
  stop(): Promise<ClientResult>;
}

/** Downloads and compiles what these clients need, so that no test's clock pays for it. */
export async function prepareClients(names: ClientName[]): Promise<void> {
  await Promise.all(names.map((name) => DRIVERS[name].command()));
}

/** Runs a real client to its end. Its failure is a result, not an exception. */
export async function runClient(name: ClientName, job: ClientJob): Promise<ClientResult> {
  return (await startClient(name, job)).result;
}

export async function startClient(name: ClientName, job: ClientJob): Promise<RunningClient> {
  const driver: Driver = DRIVERS[name];
  const { login, compression, timeoutMs = DEFAULT_TIMEOUT_MS } = job;
  if (login?.mechanism === 'GSSAPI' && !driver.kerberos) throw new Error(`${name} has no Kerberos here`);
  if (login?.mechanism === 'OAUTHBEARER' && name === 'kcat') throw new Error('kcat cannot be given a token');

  const [command, ...args] = await driver.command();
  const directory = await mkdtemp(join(tmpdir(), 'kaftap-client-'));
  const input: DriverInput = {
    settings: { ...driver.settings(job), ...job.settings },
    actions: [job.action].flat(),
    compression,
    timeoutMs,
    token:
      login && 'token' in login
        ? { value: login.token, other: login.otherToken, extensions: login.extensions ?? {} }
        : undefined,
    resumeFile: join(directory, 'resume'),
  };
  const budgets = input.actions.map((action) => timeoutMs + (action.kind === 'hold' ? action.durationMs : 0));
  const running = startProcess(command, args, {
    cwd: fileURLToPath(DRIVERS_URL),
    input: JSON.stringify(input),
    timeoutMs: budgets.reduce((sum, budget) => sum + budget, GRACE_MS),
    env:
      login?.mechanism === 'GSSAPI'
        ? { KRB5_CONFIG: login.kerberos.configFile, KRB5CCNAME: `FILE:${join(directory, 'tickets')}` }
        : {},
  });
  const result = running.ended.then(readResult).finally(() => rm(directory, { recursive: true }));
  return {
    result,
    reached: (event) => running.waitFor(new RegExp(`^${event}\\b`, 'm')),
    resume: () => writeFileSync(input.resumeFile, ''),
    stop: () => running.stop().then(() => result),
  };
}

function readResult({ code, stdout, stderr }: ProcessResult): ClientResult {
  const lines = stdout.split('\n');
  const events = (name: string): string[] =>
    lines.filter((line) => line.split(' ', 1)[0] === name).map((line) => line.slice(name.length + 1));
  const fallback = code === null ? 'The client was killed' : `The driver failed: ${stderr}`;
  return {
    ok: code === 0,
    error: code === 0 ? undefined : (events('error')[0] ?? fallback),
    produced: events('produced').length,
    consumed: events('consumed'),
    brokers: events('broker'),
    log: stderr,
  };
}
