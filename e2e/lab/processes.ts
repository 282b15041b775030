import { spawn } from 'node:child_process';
import { createWriteStream } from 'node:fs';

export interface ProcessOptions {
  env?: Record<string, string>;
  cwd?: string;
  /** Written to standard input, which is then closed. */
  input?: string;
  /** Output goes to this file and is not kept in memory: for servers. */
  logFile?: string;
  /** The process is killed after this long. */
  timeoutMs?: number;
}

export interface ProcessResult {
  /** Null when a signal ended the process. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunningProcess {
  pid: number | undefined;
  ended: Promise<ProcessResult>;
  /** The first match in either output. Rejects, with the output, if the process ends first. */
  waitFor(pattern: RegExp): Promise<RegExpExecArray>;
  stop(signal?: NodeJS.Signals): Promise<ProcessResult>;
}

// A watcher blocks on a pipe whose other end only we hold. However we die, SIGKILL included,
// the pipe closes and the watcher kills the child's whole process group.
const DIE_WITH_PARENT = '(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** Starts a program that cannot outlive this process. */
export function startProcess(command: string, args: string[], options: ProcessOptions = {}): RunningProcess {
  const child = spawn('sh', ['-c', DIE_WITH_PARENT, 'sh', command, ...args], {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    timeout: options.timeoutMs,
    killSignal: 'SIGKILL',
  });
  const output = { stdout: '', stderr: '' };
  const watchers = new Set<() => void>();
  const log = options.logFile ? createWriteStream(options.logFile, { flags: 'a' }) : undefined;
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      log?.write(text);
      output[name] = log ? (output[name] + text).slice(-70_000) : output[name] + text;
      for (const check of watchers) check();
    });
  }
  child.stdin.on('error', () => {}).end(options.input);
  child.on('exit', () => child.stdio[3]?.destroy());
  const ended = new Promise<ProcessResult>((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      log?.end();
      resolve({ code, ...output });
    });
  });
  return {
    pid: child.pid,
    ended,
    waitFor: (pattern) =>
      new Promise((resolve, reject) => {
        const check = (): void => {
          const match = pattern.exec(output.stderr) ?? pattern.exec(output.stdout);
          if (!match) return;
          watchers.delete(check);
          resolve(match);
        };
        watchers.add(check);
        check();
        ended.then((result) => reject(failure(`${command} ended before ${pattern}`, result)), reject);
      }),
    stop: (signal = 'SIGKILL') => {
      child.kill(signal);
      return ended;
    },
  };
}

/** Runs a program to its end and returns its standard output. Any exit code but 0 rejects. */
export async function run(command: string, args: string[], options: ProcessOptions = {}): Promise<string> {
  const result = await startProcess(command, args, options).ended;
  if (result.code !== 0) throw failure(`${command} failed`, result);
  return result.stdout;
}

function failure(what: string, result: ProcessResult): Error {
  return new Error(`${what} (exit code ${result.code}):\n${(result.stdout + result.stderr).slice(-4000)}`);
}
