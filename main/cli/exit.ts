import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';

/** `found`: an error finding, a difference or a failed check. */
export const EXIT = { ok: 0, found: 1, badInput: 2 } as const;

const terminals = [0, 1, 2].filter(isatty);

// Node aborts if it cannot restore a terminal's settings at exit, unless the descriptor is closed.
process.on('exit', () => {
  for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
});

/**
 * Node undoes nohup's ignoring of SIGHUP before any script runs, so only its other effect can be seen: it
 * takes both outputs off the terminal. On Linux it takes the input off too, which tells it from `2>&1 | tee`.
 */
const attached = terminals.some((descriptor) => descriptor !== 0 || process.platform === 'linux');

/**
 * Resolves to the first SIGINT or SIGTERM, or SIGHUP for a command that is attached to a terminal.
 * A second SIGINT or SIGTERM ends the process as usual.
 */
export function interruption(): Promise<NodeJS.Signals> {
  const signals: NodeJS.Signals[] = ['SIGINT', 'SIGTERM'];
  // On Windows, SIGHUP is the last notice before the process is killed.
  if (attached || process.platform === 'win32') signals.push('SIGHUP');
  // A closing terminal may send it twice, and the second must not cut the capture short.
  process.on('SIGHUP', () => {});
  return new Promise((resolve) => {
    const stop = (received: NodeJS.Signals): void => {
      for (const signal of signals) process.off(signal, stop);
      resolve(received);
    };
    for (const signal of signals) process.on(signal, stop);
  });
}
