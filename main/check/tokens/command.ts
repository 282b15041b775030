import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { formatBytes } from '../../../shared/format.ts';
import { MAX_TOKEN_BYTES } from '../../../shared/limits.ts';
import { errorReason } from '../../system-error.ts';
import { quoteOutput, type Source, TokenError } from './source.ts';

interface Program {
  name: string;
  command: string;
  /** Without them, `command` is a line for the shell. */
  args?: string[];
  input?: string;
  secret?: string;
}

/** What a program prints. Its output is never quoted, and only the last line of its errors is. */
export async function outputOf(
  { name, command, args, input, secret }: Program,
  signal: AbortSignal,
): Promise<string> {
  // In a process group of its own, a pipeline ends as a whole.
  const detached = process.platform !== 'win32';
  const child = spawn(command, args ?? [], { shell: !args, detached, windowsHide: true });
  const kill = (): void => {
    try {
      if (child.pid) process.kill(detached ? -child.pid : child.pid, 'SIGKILL');
    } catch {
      // It has ended already.
    }
  };
  let [output, errors] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    if (output.length <= MAX_TOKEN_BYTES) output += text;
    else kill();
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errors = (errors + text).slice(-MAX_TOKEN_BYTES);
  });
  child.stdin.on('error', () => {}).end(input);
  signal.addEventListener('abort', kill);
  const [code, endedBy] = await once(child, 'close', { signal })
    .catch((error: unknown) => Promise.reject(new TokenError(`Cannot run ${name}: ${errorReason(error)}`)))
    .finally(() => signal.removeEventListener('abort', kill));
  if (output.length > MAX_TOKEN_BYTES)
    throw new TokenError(`The output of ${name} is over ${formatBytes(MAX_TOKEN_BYTES)}, which is no token`);
  if (code === 0) return output;
  const last = quoteOutput(errors.trim().split('\n').at(-1) ?? '', secret);
  throw new TokenError(
    `No token from ${name}, which ended with ${endedBy ?? `status ${code}`}${last && `: ${last}`}`,
  );
}

export function commandSource(command: string): Source {
  // The line itself may hold a secret.
  const name = 'the token command';
  return {
    name,
    async fetch(signal) {
      // Node refuses these by throwing, in words that quote the line.
      if (command.trim() === '') throw new TokenError('The token command is empty');
      if (command.includes('\0')) throw new TokenError('The token command is not plain text');
      return { value: await outputOf({ name, command }, signal) };
    },
  };
}
