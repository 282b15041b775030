import { MAX_CLIENT_IDS } from '../limits.ts';

/** The connections of a program or a broker that starts or stops come and go within this time of each other. */
const TOGETHER_MS = 250;
const MAX_SPANS = 64;

interface Activity {
  open: Set<number>;
  spans: { start: number; end: number }[];
}

/** For each key, the stretches of time in which at least one of its connections was open. */
export class Spans {
  private readonly byKey = new Map<string, Activity>();

  /** `end` is undefined while the connection is open. Returns whether that began a new stretch. */
  note(key: string, connection: number, start: number, end: number | undefined): boolean {
    if (!this.byKey.has(key) && this.byKey.size < MAX_CLIENT_IDS)
      this.byKey.set(key, { open: new Set(), spans: [] });
    const activity = this.byKey.get(key);
    if (!activity) return false;
    const { open, spans } = activity;
    const begins = open.size === 0 && end === undefined;
    // The oldest two become one: to forget a stretch would turn its spare connections into findings.
    if (begins && spans.push({ start, end: Infinity }) > MAX_SPANS) {
      const [oldest, next] = spans;
      if (oldest && next) spans.splice(0, 2, { start: oldest.start, end: next.end });
    }
    const last = spans.at(-1);
    if (end === undefined) open.add(connection);
    else if (open.delete(connection) && open.size === 0 && last) last.end = end;
    return begins;
  }

  covers(key: string, time: number): boolean {
    return (
      this.byKey
        .get(key)
        ?.spans.some(({ start, end }) => time >= start - TOGETHER_MS && time <= end + TOGETHER_MS) ?? false
    );
  }
}
