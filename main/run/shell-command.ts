// A command line that was typed into the window. It may hold a secret, so no message repeats it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../shared/user-error.ts';
import { errorReason } from '../system-error.ts';
import type { Ending } from './command.ts';
import { OutputTail } from './output-tail.ts';
import { endTree, HAS_GROUPS, signalGroup } from './process-tree.ts';

const POLL_MS = 250;
/** A plain word, after any assignments. */
const PROGRAM = /^(?:\w+=(?:[^\s"'\\$`;&|]|"[^"\\]*"|'[^']*')*\s+)*([\w./\\:+-]+)(?=\s|$)/;

export interface CommandLine {
  line: string;
  folder: string;
}

/** With the folder as an absolute path. Refuses what could not run anywhere. */
export function checkedCommandLine(typed: CommandLine): CommandLine {
  const line = typed.line.trim();
  if (line === '') throw new UserError('Type the command that starts your client', 'line');
  if (line.includes('\0')) throw new UserError('The command is not plain text', 'line');
  // Windows copies a path with quotes around it.
  const path = typed.folder.trim().replace(/^(["'])(.*)\1$/, '$2');
  const folder = resolve(homedir(), path.replace(/^~(?=$|[/\\])/, '.'));
  try {
    if (statSync(folder).isDirectory()) return { line, folder };
  } catch (error) {
    throw new UserError(`Cannot use the folder ${folder}: ${errorReason(error)}`, 'folder');
  }
  throw new UserError(`${folder} is not a folder`, 'folder');
}

export function programName(line: string): string {
  return basename(PROGRAM.exec(line)?.[1] ?? 'command');
}

/** The user's own, if it reads POSIX syntax. Otherwise `sh`, or `cmd` on Windows. */
function shellOf({ SHELL = '' }: NodeJS.ProcessEnv): string | true {
  return HAS_GROUPS && /\/(ba|z|k)sh$/.test(SHELL) ? SHELL : true;
}

/** Only the shell knows its built-in commands. Where the program is not the first word, its output tells. */
export async function refuseMissingProgram(
  { line, folder }: CommandLine,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const [start, program] = PROGRAM.exec(line) ?? [];
  if (!program || start !== program || !HAS_GROUPS) return;
  const lookUp = spawn(`command -v -- ${program}`, {
    shell: shellOf(env),
    cwd: folder,
    env,
    stdio: 'ignore',
  });
  const [code] = await once(lookUp, 'exit').catch(() => [0]);
  if (code === 0) return;
  const reason = program.includes('/')
    ? `there is no such executable file in ${folder}`
    : 'command not found';
  throw new UserError(`Cannot run ${program}: ${reason}`, 'line');
}

/** One run of the line, with no input. */
export class ShellCommand {
  readonly output = new OutputTail();
  ending: Ending | undefined;
  /** Until the last process of its group has gone. After that, the group's id may be another's. */
  running = true;
  private readonly pid: number;
  private readonly finished: Promise<void>;
  private stopped = false;

  static async start(
    { line, folder }: CommandLine,
    env: NodeJS.ProcessEnv,
    changed: () => void,
  ): Promise<ShellCommand> {
    const child = spawn(line, {
      shell: shellOf(env),
      cwd: folder,
      // Into a pipe, Python would hold its output back.
      env: { PYTHONUNBUFFERED: '1', ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: HAS_GROUPS,
      windowsHide: true,
    });
    if (child.pid === undefined) {
      const [error] = await once(child, 'error');
      throw new UserError(`Cannot start a shell in ${folder}: ${errorReason(error)}`, 'line');
    }
    const ended = new Promise<Ending>((done) =>
      child.once('exit', (code, signal) => done(signal ? { signal } : { code: code ?? 0 })),
    );
    const command = new ShellCommand(child.pid, ended, changed);
    for (const stream of [child.stdout, child.stderr]) command.output.follow(stream, changed);
    return command;
  }

  private constructor(pid: number, ended: Promise<Ending>, changed: () => void) {
    this.pid = pid;
    this.finished = ended.then(async (ending) => {
      this.ending = ending;
      changed();
      while (HAS_GROUPS && !this.stopped && signalGroup(pid, 0)) await sleep(POLL_MS);
      this.running = false;
      changed();
    });
  }

  async stop(): Promise<void> {
    if (!this.running) return;
    await endTree(this.pid);
    this.stopped = true;
    // A program that has become another user's cannot be ended, and must not keep Kaftap from quitting.
    await Promise.race([this.finished, sleep(4 * POLL_MS)]);
  }
}
