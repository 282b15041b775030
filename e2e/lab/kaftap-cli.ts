import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type ProcessOptions, type ProcessResult, startProcess } from './processes.ts';

// The lines of `--json`, typed apart from the product so that tests hold it to its contract.
export interface FrameLine {
  type: 'frame';
  id: number;
  connection: number;
  direction: 'request' | 'response';
  api: string;
  version: number;
  correlationId: number | null;
  size: number;
  labels: string[];
  errors: string[];
  summary: string;
  body: Record<string, unknown>;
  sasl?: Record<string, unknown>;
  changes?: { path: string; from: unknown; to: unknown; reason: string }[];
}

interface CloseLine {
  type: 'close';
  connection: number;
  by: string;
  how: string;
}

export interface FindingLine {
  type: 'finding';
  rule: string;
  severity: string;
  certainty: string;
  summary: string;
  fix: string;
  connections: number[];
  frames: number[];
}

export interface Capture {
  file: string;
  frames: FrameLine[];
  closes: CloseLine[];
  /** All that `proxy` and `show --json` printed. */
  output: string;
}

export interface RunningProxy {
  /** HOST:PORT for clients. */
  address: string;
  /** Waits until the proxy has printed a match, and returns it. */
  printed(pattern: RegExp): Promise<string>;
  /** Interrupts the proxy and reads its capture back. */
  stop(): Promise<Capture>;
  /** Kills the proxy if it still runs, and deletes its capture. */
  dispose(): Promise<void>;
}

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** Runs the built command line; `npm run build` must have run. */
export function runKaftap(args: string[], options: ProcessOptions = {}): Promise<ProcessResult> {
  return startProcess(process.execPath, [CLI, ...args], { timeoutMs: 60_000, ...options }).ended;
}

/** Starts `kaftap proxy` on a free port, recording to a temporary file. */
export async function startProxy(target: string, args: string[] = []): Promise<RunningProxy> {
  const directory = await mkdtemp(join(tmpdir(), 'kaftap-proxy-'));
  const file = join(directory, 'run.kaftap');
  const proxy = startProcess(process.execPath, [
    ...[CLI, 'proxy', '--target', target, '--write', file, '--json'],
    ...(args.includes('--listen') ? [] : ['--listen', '127.0.0.1:0']),
    ...args,
  ]);
  const dispose = async (): Promise<void> => {
    await proxy.stop();
    await rm(directory, { recursive: true, force: true });
  };
  const [address] = await proxy.waitFor(/(?<=listening on )\S+:\d+(?=\s)/).catch(async (error) => {
    await dispose();
    throw error;
  });
  return {
    address,
    printed: async (pattern) => (await proxy.waitFor(pattern))[0],
    dispose,
    stop: async () => {
      const live = expectExit(await proxy.stop('SIGINT'), [0]);
      const capture = await showCapture(file);
      return { ...capture, output: live.stdout + live.stderr + capture.output };
    },
  };
}

export async function showCapture(file: string): Promise<Capture> {
  const { stdout } = expectExit(await runKaftap(['show', file, '--json']), [0]);
  const lines = parseLines(stdout);
  return {
    file,
    frames: lines.filter((line) => line.type === 'frame'),
    closes: lines.filter((line) => line.type === 'close'),
    output: stdout,
  };
}

type RecordLines = Record<
  'frame' | 'batch' | 'record' | 'subscription' | 'assignment',
  Record<string, unknown>[]
>;

/** The lines of `show --records --json`, by their type. */
export async function showRecords(file: string, filter: string): Promise<RecordLines> {
  const { stdout } = expectExit(
    await runKaftap(['show', file, '--filter', filter, '--records', '--json']),
    [0],
  );
  const ofType = (wanted: string) =>
    parseLines(stdout).flatMap((line) => (line.type === wanted ? { ...line } : []));
  return {
    frame: ofType('frame'),
    batch: ofType('batch'),
    record: ofType('record'),
    subscription: ofType('subscription'),
    assignment: ofType('assignment'),
  };
}

export async function diagnoseCapture(file: string): Promise<FindingLine[]> {
  const { stdout } = expectExit(await runKaftap(['diagnose', file, '--json']), [0, 1]);
  return parseLines(stdout).filter((line) => line.type === 'finding');
}

function parseLines(text: string): (FrameLine | CloseLine | FindingLine)[] {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

function expectExit(result: ProcessResult, codes: (number | null)[]): ProcessResult {
  if (!codes.includes(result.code)) throw new Error(`kaftap exited with ${result.code}: ${result.stderr}`);
  return result;
}
