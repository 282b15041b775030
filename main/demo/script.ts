// The shape of recording.json, which `npm run record-demo` makes from real clients and a real cluster.

interface Step {
  /** Since the step before, on any connection. */
  pauseMs: number;
  /** An index into `connections`. A connection opens at its first step. */
  connection: number;
  from: string;
  /** One frame with its size prefix, as its sender wrote it. Null is the first close. */
  hex: string | null;
}

export interface Script {
  /** The version caps in force when it was recorded. The clients' choices rest on them. */
  caps: string[];
  /** For each, the broker's advertised address, or null for the bootstrap address. */
  connections: (string | null)[];
  steps: Step[];
}
