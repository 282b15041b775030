import type { ConnectionHistory } from '../history.ts';
import type { Lookups } from '../update-history.ts';

/** What the producer rules count on one open connection. A gap starts it afresh. */
export class Connection {
  readonly history: ConnectionHistory;
  readonly lookups: Lookups;

  /** When the broker could turn to the next request. Infinity until a response shows it. */
  freeAt = Infinity;
  /** By API key, when to look next for episodes that have gone quiet. */
  readonly nextSweep: number[] = [];
  /** The same for Produce requests, which may have no response. */
  nextWriteSweep = 0;

  /** The latest Produce with `acks=0`, until a response to a later request shows that it was accepted. 0 for none. */
  unacknowledged = 0;
  /** The latest request that was found to be overdue. */
  lastOverdue = 0;

  produces = 0;
  /** A client may reconnect after each refusal, which is no new client. */
  wasRefused = false;
  /** The ids of its first two Produce requests. */
  readonly firstProduces: number[] = [];
  lastProduceTime = -Infinity;
  /** The Produce requests of the present run: those with one record that came quickly, and the others. */
  run = { tiny: 0, others: 0, firstFrame: 0, firstTime: 0 };
  /** How many Produce requests to pass over before the next run, and how many after that one if it fails too. */
  skip = 0;
  nextSkip = 100;
  /** Once a run has given a finding, when to check that it goes on. */
  nextTinyCheck: number | undefined;

  constructor(history: ConnectionHistory, lookups: Lookups) {
    this.history = history;
    this.lookups = lookups;
  }
}
