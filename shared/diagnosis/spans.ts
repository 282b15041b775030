/** The connections of a program that exits, or of a broker that stops, close within this time of each other. */
const TOGETHER_MS = 250;
const MAX_KEYS = 1024;
const MAX_SPANS = 64;

interface Activity {
  open: Set<number>;
  spans: { start: number; end: number }[];
}

/** For each key, the latest stretches of time in which at least one of its connections was open. */
export class Spans {
  private readonly byKey = new Map<string, Activity>();

  /** `end` is undefined while the connection is open. Returns whether that began a new stretch. */
  note(key: string, connection: number, start: number, end: number | undefined): boolean {
    if (!this.byKey.has(key) && this.byKey.size < MAX_KEYS)
      this.byKey.set(key, { open: new Set(), spans: [] });
    const activity = this.byKey.get(key);
    if (!activity) return false;
    const { open, spans } = activity;
    const begins = open.size === 0 && end === undefined;
    if (begins && spans.push({ start, end: Infinity }) > MAX_SPANS) spans.shift();
    const last = spans.at(-1);
    if (end === undefined) open.add(connection);
    else if (open.delete(connection) && open.size === 0 && last) last.end = end;
    return begins;
  }

  covers(key: string, time: number): boolean {
    return (
      this.byKey.get(key)?.spans.some(({ start, end }) => time >= start && time <= end + TOGETHER_MS) ?? false
    );
  }
}
