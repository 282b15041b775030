/** Rejects with `late` after `ms`, or when `cancel` fires, whether or not `work` heeds its signal. */
export function withDeadline<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
  ms: number,
  late: Error,
  cancel?: AbortSignal,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    cancel?.throwIfAborted();
    const ending = new AbortController();
    const end = (reason: unknown): void => {
      reject(reason);
      ending.abort(reason);
      release();
    };
    const cancelled = (): void => end(cancel?.reason);
    const timer = setTimeout(end, ms, late);
    const release = (): void => {
      clearTimeout(timer);
      cancel?.removeEventListener('abort', cancelled);
    };
    cancel?.addEventListener('abort', cancelled);
    work(ending.signal).then(resolve, reject).finally(release);
  });
}
