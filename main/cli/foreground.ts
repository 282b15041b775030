// Runs a command as a shell would have run it in Kaftap's place: with the same input, output, signals and exit.
import type { ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { type Ending, startCommand } from '../run/command.ts';

/** A terminal sends these to Kaftap and the command alike, so passing them on would double them. */
const FROM_TERMINAL: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGBREAK'];
const PASSED_ON: NodeJS.Signals[] = [...FROM_TERMINAL, 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'];
/** If one of these ended the command, Kaftap raises it on itself. Others dump core, or Node handles them. */
const REPEATABLE: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'];

/** Node closes inherited descriptors in a child, but a shell's `<(…)` names one as an argument. */
function inheritedDescriptors(command: string[]): (number | 'ignore')[] {
  const named = command.flatMap((word) =>
    [...word.matchAll(/\/dev\/fd\/(\d{1,3})\b/g)].map(([, fd]) => Number(fd)),
  );
  const kept = [0, 1, 2, ...named];
  return Array.from({ length: Math.max(...kept) + 1 }, (_, fd) => (kept.includes(fd) ? fd : 'ignore'));
}

/** Resolves when the command has ended. Signals that come after that are ignored, so that the verdict is printed. */
export async function runInForeground(command: string[], env: NodeJS.ProcessEnv): Promise<Ending> {
  // Opening these makes a pipe non-blocking for all who share it, and starting a child undoes that.
  void [process.stdout, process.stderr];
  const terminal = [0, 1, 2].some(isatty);
  let child: ChildProcess | undefined;
  for (const signal of PASSED_ON.filter((each) => each in constants.signals)) {
    process.on(signal, () => {
      if (!(terminal && FROM_TERMINAL.includes(signal))) child?.kill(signal);
    });
  }
  const running = await startCommand(command, { env, stdio: inheritedDescriptors(command) });
  child = running.child;
  return running.ended;
}

export function endAs(ending: Ending): void {
  if ('code' in ending) {
    process.exitCode = ending.code;
    return;
  }
  const { signal } = ending;
  process.exitCode = 128 + constants.signals[signal];
  // A shell script stops at Ctrl+C only if its command died of it.
  if (REPEATABLE.includes(signal))
    process.once('exit', () => process.removeAllListeners(signal).kill(process.pid, signal));
}
