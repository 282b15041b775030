// The window's Clear divides a capture into *attempts*, numbered from 0. Findings and clients can be listed from one on.
import type { ConnectionHistory } from '../history.ts';
import type { Outcome } from './diagnoser.ts';

export class Attempts {
  private current = 0;
  private readonly ended = new WeakMap<ConnectionHistory, number>();
  /** By key, the evidence of each analyser's finding when the current attempt began. */
  private evidence = new Map<string | undefined, string>();

  /** Returns the new attempt's number. */
  start(analysed: readonly Outcome[]): number {
    this.evidence = new Map(analysed.flatMap(({ findings }) => findings.map((f) => [f.key, f.evidence])));
    return ++this.current;
  }

  end(history: ConnectionHistory): void {
    this.ended.set(history, this.of(history));
  }

  /** A connection belongs to the attempt in which it closes. */
  of(history: ConnectionHistory): number {
    return this.ended.get(history) ?? this.current;
  }

  /** An analyser lists only its first connections, so a finding whose evidence still grows keeps the last of those. */
  analysedSince(since: number, analysed: readonly Outcome[]): Outcome[] {
    const last = new Map(analysed.map((outcome) => [outcome.findings[0]?.key, outcome]));
    return analysed.filter((outcome) => {
      const [finding] = outcome.findings;
      const goesOn = !finding?.resolved && finding?.evidence !== this.evidence.get(finding?.key);
      return this.of(outcome.history) >= since || (goesOn && last.get(finding?.key) === outcome);
    });
  }
}
