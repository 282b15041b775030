import { MAX_LISTENERS } from '../../limits.ts';
import { type ConnectionHistory, isEncrypted } from '../history.ts';

const MAX_OUTAGES = 64;

/** A run of failed dials to one address, with no answer from it in between. */
export interface Outage {
  firstFailure: number;
  lastFailure: number;
  answeredBefore: boolean;
  answeredAfter: boolean;
}

interface Address {
  answered: boolean;
  outages: Outage[];
}

/** Tells an address that never leads to a broker from that of a broker that is down for a time. */
export class Outages {
  /** Whether any dial has failed. */
  seen = false;

  private readonly byAddress = new Map<string, Address>();

  /** Takes in what a history now shows. Returns whether an outage began, went on or ended. */
  learn(history: ConnectionHistory): boolean {
    let changed = false;
    for (const { dialled, time } of history.dialFailures) changed = this.addFailure(dialled, time) || changed;
    const start = history.connected ?? history.opened;
    if (!start || (history.responses === 0 && !isEncrypted(history))) return changed;
    const address = this.address(history.connected?.dialled ?? start.broker);
    if (!address) return changed;
    address.answered = true;
    const outage = address.outages.at(-1);
    if (!outage || outage.answeredAfter || start.time <= outage.lastFailure) return changed;
    outage.answeredAfter = true;
    return true;
  }

  /** The outage that a failed dial belongs to. */
  at(dialled: string, time: number): Outage | undefined {
    return this.byAddress.get(dialled)?.outages.find(({ lastFailure }) => time <= lastFailure);
  }

  private addFailure(dialled: string, time: number): boolean {
    const address = this.address(dialled);
    const last = address?.outages.at(-1);
    if (!address || (last && time <= last.lastFailure)) return false;
    this.seen = true;
    const { answered, outages } = address;
    if (last && !last.answeredAfter) last.lastFailure = time;
    else
      outages.push({ firstFailure: time, lastFailure: time, answeredBefore: answered, answeredAfter: false });
    // The failures of a dropped outage count as part of the next, which has ended too.
    if (outages.length > MAX_OUTAGES) outages.shift();
    return true;
  }

  private address(dialled: string): Address | undefined {
    if (!this.byAddress.has(dialled) && this.byAddress.size < MAX_LISTENERS)
      this.byAddress.set(dialled, { answered: false, outages: [] });
    return this.byAddress.get(dialled);
  }
}
