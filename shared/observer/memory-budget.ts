/** The memory that all connections together may fill with large frames. */
export class MemoryBudget {
  free: number;

  constructor(bytes: number) {
    this.free = bytes;
  }
}

/** What one direction of a connection has taken from a budget. A frame may stay in use while the next arrives. */
export class Claim {
  private readonly budget: MemoryBudget;
  private latest = 0;
  private earlier = 0;

  constructor(budget: MemoryBudget) {
    this.budget = budget;
  }

  beginFrame(): void {
    this.earlier += this.latest;
    this.latest = 0;
  }

  /** False, with nothing taken, unless `spare` bytes would remain for others. */
  take(bytes: number, spare = 0): boolean {
    if (bytes + spare > this.budget.free) return false;
    this.budget.free -= bytes;
    this.latest += bytes;
    return true;
  }

  /** Gives back all, or with `keepLatest` all but the latest frame's. */
  release(keepLatest: boolean): void {
    if (!keepLatest) this.beginFrame();
    this.budget.free += this.earlier;
    this.earlier = 0;
  }
}
