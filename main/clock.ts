/** The monotonic clock stops while a laptop sleeps. Past this drift, it is set by the wall clock again. */
const MAX_DRIFT_MS = 1000;

let origin = performance.timeOrigin;

/** Milliseconds since the epoch, with the fraction that short latencies need. */
export function now(): number {
  const elapsed = performance.now();
  const wall = Date.now();
  if (Math.abs(origin + elapsed - wall) > MAX_DRIFT_MS) origin = wall - elapsed;
  return origin + elapsed;
}
