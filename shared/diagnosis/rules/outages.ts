import { MAX_LISTENERS } from '../../limits.ts';
import { type ConnectionHistory, isEncrypted } from '../history.ts';

const MAX_OUTAGES = 64;

/** A client that stops dialling a broker within this time has found another. */
export const MOVED_ON_MS = 10_000;

/** A run of failed dials to one address, with no answer from it in between. */
export interface Outage {
  firstFailure: number;
  lastFailure: number;
  answeredBefore: boolean;
  answeredAfter: boolean;
  /** The processes that bootstrapped from another address soon after their last failure. */
  movedOn: Set<number>;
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
  /** By process id, the outages that it has met since it last bootstrapped, and when it last met each. */
  private readonly met = new Map<number, Map<Outage, number>>();

  /** Takes in what a history now shows. Returns whether an outage began, went on or ended. */
  learn(history: ConnectionHistory): boolean {
    let changed = false;
    const pid = history.opened?.process?.pid;
    for (const { dialled, time } of history.dialFailures) {
      if (!this.addFailure(dialled, time)) continue;
      changed = true;
      if (pid !== undefined) this.meet(pid, dialled, time);
    }
    const start = history.connected ?? history.opened;
    if (!start || (history.responses === 0 && !isEncrypted(history))) return changed;
    // A connection that is itself refused may be another client's, and shows nothing that works.
    if (pid !== undefined && history.opened?.nodeId === null && history.served > 0)
      changed = this.moveOn(pid, history.opened.time) || changed;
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

  private meet(pid: number, dialled: string, time: number): void {
    const outage = this.at(dialled, time);
    if (!outage) return;
    outage.movedOn.delete(pid);
    const met = this.met.get(pid) ?? new Map<Outage, number>();
    if (met.size < MAX_OUTAGES || met.has(outage)) met.set(outage, time);
    if (this.met.size < MAX_LISTENERS) this.met.set(pid, met);
  }

  /** The process was served on a bootstrap connection that began at `start`. */
  private moveOn(pid: number, start: number): boolean {
    const met = this.met.get(pid);
    if (!met) return false;
    const before = [...met].filter(([, failed]) => failed <= start);
    for (const [outage, failed] of before) {
      met.delete(outage);
      if (start - failed < MOVED_ON_MS && outage.movedOn.size < MAX_LISTENERS) outage.movedOn.add(pid);
    }
    if (met.size === 0) this.met.delete(pid);
    return before.length > 0;
  }

  private addFailure(dialled: string, time: number): boolean {
    const address = this.address(dialled);
    const last = address?.outages.at(-1);
    if (!address || (last && time <= last.lastFailure)) return false;
    this.seen = true;
    const { answered, outages } = address;
    if (last && !last.answeredAfter) last.lastFailure = time;
    else
      outages.push({
        firstFailure: time,
        lastFailure: time,
        answeredBefore: answered,
        answeredAfter: false,
        movedOn: new Set(),
      });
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
