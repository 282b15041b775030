// How every row is measured and written down.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Bench {
  runs: number;
  /** The earlier checkout that `--baseline` names. */
  baseline: string | undefined;
  /** Scales an amount of work by `--scale`. */
  scaled(amount: number): number;
}

/** One line of the table. */
export interface Line {
  work: string;
  kaftap: string;
  beside?: string;
  ratio?: string;
  target: string;
  met: boolean;
}

export type Row = (bench: Bench) => AsyncGenerator<Line>;

/** Everything that the benchmark writes is in here. */
export const FOLDER = mkdtempSync(join(tmpdir(), 'kaftap-bench-'));
process.on('exit', () => rmSync(FOLDER, { recursive: true, force: true }));

/** Kaftap did not record everything, so the run does not count. */
export class NotRecorded extends Error {}

const ATTEMPTS = 3;

async function counted<Result>(run: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await run();
    } catch (error) {
      if (!(error instanceof NotRecorded) || attempt === ATTEMPTS) throw error;
      console.error(`A run does not count: ${error.message}`);
    }
  }
}

export async function repeat<Result>({ runs }: Bench, run: () => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  while (results.length < runs) results.push(await counted(run));
  return results;
}

/** Runs the two in turn, and swaps their order each round, so that drift in the machine favours neither. */
export async function interleave<Result>(
  { runs }: Bench,
  one: () => Promise<Result>,
  other: () => Promise<Result>,
): Promise<[Result[], Result[]]> {
  const results: [Result[], Result[]] = [[], []];
  for (let round = 0; round < runs; round++) {
    for (const side of round % 2 === 0 ? ([0, 1] as const) : ([1, 0] as const))
      results[side].push(await counted(side === 0 ? one : other));
  }
  return results;
}

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function quantile(values: ArrayLike<number>, share: number): number {
  return Float64Array.from(values).sort()[Math.floor(values.length * share)] ?? Number.NaN;
}

export function median(values: number[]): number {
  return quantile(values, 0.5);
}

export function figure(value: number, digits = 3): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: digits });
}

/** The median, then the least and the most. */
export function spread(values: number[], unit: string): string {
  return `${figure(median(values))} ${unit} (${figure(Math.min(...values))}–${figure(Math.max(...values))})`;
}

export interface Comparison {
  work: string;
  unit: string;
  kaftap: number[];
  peer: string;
  beside: number[];
  target: ['at least' | 'at most', number];
}

/** The ratio is Kaftap's median over the peer's. */
export function compare({ work, unit, kaftap, peer, beside, target: [bound, limit] }: Comparison): Line {
  const ratio = median(kaftap) / median(beside);
  return {
    work,
    kaftap: spread(kaftap, unit),
    beside: `${peer}: ${spread(beside, unit)}`,
    ratio: `${figure(ratio)}×`,
    target: `${bound} ${limit}×`,
    met: bound === 'at least' ? ratio >= limit : ratio <= limit,
  };
}
