/** `found`: an error finding, a difference or a failed check. */
export const EXIT = { ok: 0, found: 1, badInput: 2 } as const;

/** Resolves at the first SIGINT, SIGTERM or SIGHUP. A second one ends the process as usual. */
export function interruption(): Promise<void> {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const signal of signals) process.off(signal, stop);
      resolve();
    };
    for (const signal of signals) process.on(signal, stop);
  });
}
