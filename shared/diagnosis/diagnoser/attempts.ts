// The window's Clear divides a capture into *attempts*, numbered from 0. Findings and clients can be listed from one on.
import type { ConnectionHistory } from '../history.ts';

export class Attempts {
  private current = 0;
  private readonly ended = new WeakMap<ConnectionHistory, number>();

  /** Returns the new attempt's number. */
  start(): number {
    return ++this.current;
  }

  end(history: ConnectionHistory): void {
    this.ended.set(history, this.of(history));
  }

  /** A connection belongs to the attempt in which it closes. */
  of(history: ConnectionHistory): number {
    return this.ended.get(history) ?? this.current;
  }
}
