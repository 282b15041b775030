// Starts Java programs alone, under `kaftap run` and for `kaftap attach`, and reads back what Kaftap saw.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import type { ClientJob } from '../lab/clients/job.ts';
import { javaSettings } from '../lab/clients/native-settings.ts';
import { javaProperties, QUICK_JVM } from '../lab/java.ts';
import { billingClassPath } from '../lab/jvm/programs.ts';
import {
  type Capture,
  diagnoseCapture,
  type FindingLine,
  runKaftap,
  showCapture,
} from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { type ProcessResult, type RunningProcess, startProcess } from '../lab/processes.ts';

const FOLDER = mkdtempSync(join(tmpdir(), 'kaftap-jvm-'));
afterAll(() => rmSync(FOLDER, { recursive: true }));

export const QUIET_JVM = [...QUICK_JVM, '-Dorg.slf4j.simpleLogger.defaultLogLevel=off'];
const TIMEOUT_MS = 100_000;

export type Connection = Pick<ClientJob, 'bootstrap' | 'login' | 'tls'>;

export function newPath(extension: string): string {
  return join(FOLDER, `${uniqueName('file')}.${extension}`);
}

export function clientSettings(connection: Connection): Record<string, string> {
  const settings = Object.entries(javaSettings({ ...connection, action: [] }));
  return Object.fromEntries(
    settings.flatMap(([key, value]) => (value === undefined ? [] : [[key, `${value}`]])),
  );
}

export function propertiesFile(settings: Record<string, string | number>): string {
  const file = newPath('properties');
  writeFileSync(file, javaProperties(settings));
  return file;
}

export interface Jvm {
  java?: string;
  options?: string[];
  /** By default, Billing's class path with the lab's client. */
  program?: string[];
}

/** The command that runs Billing.java. */
export async function billing(
  settings: Record<string, string>,
  args: string[],
  jvm: Jvm = {},
): Promise<string[]> {
  const { java = 'java', options = [], program = ['-cp', await billingClassPath(), 'Billing'] } = jvm;
  return [java, ...QUIET_JVM, ...options, ...program, propertiesFile(settings), ...args];
}

export function start([file = '', ...args]: string[]): RunningProcess {
  // A Kaftap that is killed leaves its temporary files behind.
  return startProcess(file, args, { timeoutMs: TIMEOUT_MS, env: { TMPDIR: FOLDER } });
}

export interface Seen extends Capture {
  findings: FindingLine[];
  /** The lines of `show --json` of one type. */
  lines(type: string): Record<string, unknown>[];
}

export async function readCapture(file: string): Promise<Seen> {
  const [capture, findings] = await Promise.all([showCapture(file), diagnoseCapture(file)]);
  const lines = capture.output.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  return { ...capture, findings, lines: (type) => lines.filter((line) => line.type === type) };
}

export async function underRun(command: string[]): Promise<ProcessResult & Seen> {
  const file = newPath('kaftap');
  const result = await runKaftap(['run', '--write', file, '--', ...command], { timeoutMs: TIMEOUT_MS });
  const seen = await readCapture(file);
  return { ...result, ...seen, output: seen.output + result.stderr };
}

/** Resolves once Billing has sent this many records beyond those that it has printed so far. */
export async function sentMore(program: RunningProcess, count: number): Promise<void> {
  const [, last] = await program.waitFor(/^sent (\d+)\n(?!.*^sent \d+\n)/ms);
  await program.waitFor(new RegExp(`^sent ${Number(last) + count}$`, 'm'));
}
