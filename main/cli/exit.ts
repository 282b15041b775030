/** `found`: an error finding, a difference or a failed check. */
export const EXIT = { ok: 0, found: 1, badInput: 2 } as const;

/** Resolves to the first SIGINT, SIGTERM or SIGHUP. A second one ends the process as usual. */
export function interruption(): Promise<NodeJS.Signals> {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  return new Promise((resolve) => {
    const stop = (received: NodeJS.Signals): void => {
      for (const signal of signals) process.off(signal, stop);
      resolve(received);
    };
    for (const signal of signals) process.on(signal, stop);
  });
}
