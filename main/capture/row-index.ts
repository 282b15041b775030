const FIRST_CAPACITY = 1024;
const GROWTH = 1.5;
/** Below this, copying costs more than spare room does: a page that is never written takes no memory. */
const FAST_GROWTH = { factor: 16, belowRows: 1_000_000 };

/**
 * Bits of `RowIndex.flags`. `error` is an error code, and `failed` whatever the frame list shows in red. `ruledOut` is a
 * frame that cannot match the filter of a `SiftedCapture`, and `ruledIn` one that surely does.
 */
export enum ROW {
  event = 1,
  response = 2,
  error = 4,
  login = 8,
  failed = 16,
  throttled = 32,
  ruledOut = 64,
  ruledIn = 128,
}

/** The offset of a frame that is in no log. Only one that is `ruledOut` can have it. */
export const NOT_KEPT = 0;

function grown<Column extends { length: number; set(from: Column): void }>(
  column: Column,
  capacity: number,
): Column {
  const larger: Column = Reflect.construct(column.constructor, [capacity]);
  larger.set(column);
  return larger;
}

/**
 * What is known of each row without reading the log, in 51 bytes. The columns are replaced as they grow,
 * so a loop may hold one only until it yields.
 */
export class RowIndex {
  rows = 0;
  frames = 0;

  /** Where the row's entry starts in the log. */
  offset = new Float64Array(FIRST_CAPACITY);
  time = new Float64Array(FIRST_CAPACITY);
  /** Milliseconds, or NaN. */
  latency = new Float32Array(FIRST_CAPACITY);
  connection = new Uint32Array(FIRST_CAPACITY);
  /** The frame's id. An event has that of the frame before it, so the column is sorted. */
  frameId = new Uint32Array(FIRST_CAPACITY);
  /** The row of a frame's request or response, or of the request that a close left unanswered; else -1. */
  partner = new Int32Array(FIRST_CAPACITY);
  size = new Uint32Array(FIRST_CAPACITY);
  /** An index into `Capture.clientIds`. */
  client = new Uint32Array(FIRST_CAPACITY);
  apiKey = new Int16Array(FIRST_CAPACITY);
  version = new Int16Array(FIRST_CAPACITY);
  /** The frame's error code; 0 when it has none, or several different ones. */
  errorCode = new Int16Array(FIRST_CAPACITY);
  labels = new Uint16Array(FIRST_CAPACITY);
  flags = new Uint8Array(FIRST_CAPACITY);

  /** Returns the new row, whose other columns are for the caller to fill. */
  add(offset: number, time: number, connection: number, flags: number): number {
    const row = this.addBare(offset, connection, flags);
    this.time[row] = time;
    this.latency[row] = Number.NaN;
    this.partner[row] = -1;
    return row;
  }

  /** Adds a row that can only be found and read. */
  addBare(offset: number, connection: number, flags: number): number {
    if (this.rows === this.offset.length) this.grow();
    const row = this.rows++;
    if (!(flags & ROW.event)) this.frames++;
    this.offset[row] = offset;
    this.connection[row] = connection;
    this.frameId[row] = this.frames;
    this.flags[row] = flags;
    return row;
  }

  has(row: number, flag: number): boolean {
    return ((this.flags[row] ?? 0) & flag) !== 0;
  }

  rule(row: number, matches: boolean): void {
    this.flags[row] = (this.flags[row] ?? 0) | (matches ? ROW.ruledIn : ROW.ruledOut);
  }

  /** The first row from this one on that is not `ruledOut`, or `rows`. */
  nextPossible(row: number): number {
    const { flags, rows } = this;
    let next = row;
    while (next < rows && (flags[next] ?? 0) & ROW.ruledOut) next++;
    return next;
  }

  markFailed(row: number): void {
    this.flags[row] = (this.flags[row] ?? 0) | ROW.failed;
  }

  clearFailed(row: number): void {
    this.flags[row] = (this.flags[row] ?? 0) & ~ROW.failed;
  }

  isFailed(row: number): boolean {
    return this.has(row, ROW.failed);
  }

  /** -1 if there is no such frame. */
  rowOfFrame(id: number): number {
    if (id < 1 || id > this.frames) return -1;
    // Most lookups are for a recent request, with no event since.
    let high = this.rows - 1 - (this.frames - id);
    if (this.frameId[high] === id && !this.has(high, ROW.event)) return high;
    let low = id - 1;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.frameId[middle] ?? 0) < id) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private grow(): void {
    const capacity = Math.ceil(this.rows * (this.rows < FAST_GROWTH.belowRows ? FAST_GROWTH.factor : GROWTH));
    this.offset = grown(this.offset, capacity);
    this.time = grown(this.time, capacity);
    this.latency = grown(this.latency, capacity);
    this.connection = grown(this.connection, capacity);
    this.frameId = grown(this.frameId, capacity);
    this.partner = grown(this.partner, capacity);
    this.size = grown(this.size, capacity);
    this.client = grown(this.client, capacity);
    this.apiKey = grown(this.apiKey, capacity);
    this.version = grown(this.version, capacity);
    this.errorCode = grown(this.errorCode, capacity);
    this.labels = grown(this.labels, capacity);
    this.flags = grown(this.flags, capacity);
  }
}
