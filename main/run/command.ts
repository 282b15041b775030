// Starts the user's command. Its arguments may hold a secret, so no message repeats them.
import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import spawn from 'cross-spawn';
import which from 'which';
import { UserError } from '../../shared/user-error.ts';
import { errorCode, errorReason } from '../system-error.ts';

export type Ending = { code: number } | { signal: NodeJS.Signals };

export interface RunningCommand {
  child: ChildProcess;
  ended: Promise<Ending>;
}

/** The command did not start. `exitCode` is what a shell gives for the same. */
export class CommandError extends UserError {
  readonly exitCode: number;

  /** Without a reason, there is no such command. */
  constructor(file: string, reason?: string) {
    super(`Cannot run ${whyNot(file, reason ?? 'command not found')}`);
    this.exitCode = reason ? 126 : 127;
  }
}

function whyNot(file: string, reason: string): string {
  const variable = /^(\w+)=/.exec(file)?.[1];
  if (variable) return `${variable}=…: set variables before "kaftap run", or start the command with "env"`;
  const [first, ...rest] = file.split(/\s+/);
  if (rest.length === 0) return `${file}: ${reason}`;
  return `"${first} …": ${reason}. Give the command and its arguments as separate words, without quotes around them all`;
}

/** Refuses a command that could not start, before anything is done for it. */
export async function findCommand([file = '']: string[], env: NodeJS.ProcessEnv): Promise<void> {
  if (await which(file, { path: env.PATH, nothrow: true })) return;
  const there = file !== basename(file) && existsSync(file);
  throw new CommandError(file, there ? 'it is not an executable file' : undefined);
}

export async function startCommand(
  [file = '', ...args]: string[],
  options: SpawnOptions,
): Promise<RunningCommand> {
  try {
    // cross-spawn also finds the .cmd files by which Windows starts npm and mvn.
    const child = spawn(file, args, options);
    const ended = new Promise<Ending>((resolve) =>
      child.once('exit', (code, signal) => resolve(signal ? { signal } : { code: code ?? 0 })),
    );
    await once(child, 'spawn');
    // Only a signal that cannot be sent is still reported this way.
    child.on('error', () => {});
    return { child, ended };
  } catch (error) {
    throw new CommandError(
      file,
      errorCode(error) === 'ENOENT' ? 'its interpreter is missing' : errorReason(error),
    );
  }
}
