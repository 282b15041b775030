import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cachedDirectory } from '../cache.ts';
import { pythonWith } from '../clients/python.ts';
import { run, startProcess } from '../processes.ts';
import { type Job, type JobEvent, programInput } from './job.ts';

export const CLIENTS = ['franz-go', 'sarama', 'aiokafka', 'kafkajs'] as const;
export type Client = (typeof CLIENTS)[number];

export interface ProgramResult {
  produced: number;
  consumed: number;
  /** In the client's own words. */
  errors: string[];
}

export interface RunningProgram {
  result: Promise<ProgramResult>;
  /** Resolves once the event has happened this often; rejects if the program ends first. */
  reached(event: JobEvent, times?: number): Promise<unknown>;
  /** SIGTERM closes the client in good order, and SIGKILL does not. */
  stop(signal?: 'SIGTERM' | 'SIGKILL'): Promise<ProgramResult>;
  /** Freezes the program, as a long pause for garbage collection would, or lets it go on. */
  signal(signal: 'SIGSTOP' | 'SIGCONT'): void;
}

const HERE = fileURLToPath(new URL('.', import.meta.url));
const TIMEOUT_MS = 180_000;

/** The Go program, built on first use. Needs Go. */
async function goProgram(): Promise<string> {
  const cwd = join(HERE, 'go');
  const sources = readdirSync(cwd).map((name) => readFileSync(join(cwd, name), 'utf8'));
  const directory = await cachedDirectory('go-scenarios', sources.join(), (draft) =>
    run('nice', ['go', 'build', '-o', join(draft, 'program')], { cwd }),
  );
  return join(directory, 'program');
}

async function commandOf(client: Client): Promise<[string, ...string[]]> {
  if (client === 'kafkajs') return [process.execPath, '--import', 'tsx', 'programs/kafkajs-program.ts'];
  if (client === 'aiokafka') return [await pythonWith('aiokafka'), '-B', 'programs/aiokafka_program.py'];
  return [await goProgram(), client];
}

export async function startProgram(client: Client, job: Job, bootstrap: string): Promise<RunningProgram> {
  const [command, ...args] = await commandOf(client);
  const input = JSON.stringify(programInput(job, bootstrap));
  const running = startProcess(command, args, { cwd: HERE, input, timeoutMs: TIMEOUT_MS });
  let killedOnPurpose = false;
  const result = running.ended.then(({ code, stdout, stderr }): ProgramResult => {
    const lines = (event: JobEvent): string[] => stdout.split('\n').filter((line) => line.startsWith(event));
    const errors = lines('error').map((line) => line.slice('error '.length));
    if (code !== 0 && !killedOnPurpose)
      errors.push(code === null ? 'The program was killed' : `The program failed: ${stderr}`);
    return { produced: lines('produced').length, consumed: lines('consumed').length, errors };
  });
  return {
    result,
    reached: (event, times = 1) =>
      running.waitFor(new RegExp(`^(?:(?:(?!${event}).*\\n)*${event}.*\\n){${times}}`)),
    stop: (signal = 'SIGTERM') => {
      killedOnPurpose ||= signal === 'SIGKILL';
      return running.stop(signal).then(() => result);
    },
    signal: (signal) => void running.stop(signal),
  };
}
