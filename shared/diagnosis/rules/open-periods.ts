import { MAX_CLIENT_IDS } from '../../limits.ts';

/** When a client or broker starts or stops, its connections open or close within this time of each other. */
const TOGETHER_MS = 250;
const MAX_PERIODS = 64;

interface Activity {
  open: Set<number>;
  periods: { start: number; end: number }[];
}

/** For each key, the periods of time in which at least one of its connections was open. */
export class OpenPeriods {
  private readonly byKey = new Map<string, Activity>();

  /** `end` is undefined while the connection is open. Returns whether that began a new period. */
  note(key: string, connection: number, start: number, end: number | undefined): boolean {
    if (!this.byKey.has(key) && this.byKey.size < MAX_CLIENT_IDS)
      this.byKey.set(key, { open: new Set(), periods: [] });
    const activity = this.byKey.get(key);
    if (!activity) return false;
    const { open, periods } = activity;
    const begins = open.size === 0 && end === undefined;
    // The oldest two are merged. If one were dropped, its spare connections would be reported as faults.
    if (begins && periods.push({ start, end: Infinity }) > MAX_PERIODS) {
      const [oldest, next] = periods;
      if (oldest && next) periods.splice(0, 2, { start: oldest.start, end: next.end });
    }
    const last = periods.at(-1);
    if (end === undefined) open.add(connection);
    else if (open.delete(connection) && open.size === 0 && last) last.end = end;
    return begins;
  }

  covers(key: string, time: number): boolean {
    return (
      this.byKey
        .get(key)
        ?.periods.some(({ start, end }) => time >= start - TOGETHER_MS && time <= end + TOGETHER_MS) ?? false
    );
  }
}
