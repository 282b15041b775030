import type { Address } from '../address.ts';
import { MAX_TRACKED_FLOWS } from '../limits.ts';
import { AdvertisedBrokers } from '../observer/advertised-brokers.ts';
import type { Broker } from '../protocol/broker-addresses.ts';
import type { FlowStart } from './flow-table.ts';
import type { TcpFlow } from './tcp-flow.ts';

export interface FailedDial {
  start: FlowStart;
  code: 'ECONNREFUSED' | 'ETIMEDOUT';
  time: number;
  /** The advertised broker that the dial was for, where that is clear. */
  advertised: Broker | undefined;
}

/** One unanswered SYN proves nothing, as the capture may end there. Nor do two: one may be a copy on another interface. */
const MIN_UNANSWERED_MS = 2500;
/** How long a client gets to try the other address family. */
const FALLBACK_MS = 500;

function familyAndPort({ host, port }: Address, otherFamily = false): string {
  return `${host.includes(':') === otherFamily ? 4 : 6}/${port}`;
}

/** Connections to a broker's port that never opened. They carry no Kafka, but often explain the failure. */
export class FailedDials {
  readonly advertised = new AdvertisedBrokers();

  private dials: FailedDial[] = [];
  /** A dial that still goes on is considered again and again, and counts once. */
  private readonly counted = new WeakSet<FlowStart>();
  private readonly working = new Set<string>();

  reached(broker: Address): void {
    this.working.add(familyAndPort(broker));
  }

  /** Returns whether the flow is such a connection. `known` says that a broker is expected there anyway. */
  consider(start: FlowStart, flow: TcpFlow, known: boolean): boolean {
    if (this.counted.has(start)) return true;
    if (!start.fromStart || flow.answered || this.dials.length >= MAX_TRACKED_FLOWS) return false;
    const refused = flow.wasReset && flow.packetsFrom(1) > 0;
    if (!refused && flow.lastHeard - start.time < MIN_UNANSWERED_MS) return false;
    const { brokers, exact } = this.advertised.candidates(start.ends[1], start.time);
    if (!known && brokers.length === 0) return false;
    // If another host accepts connections on that port, the advertised name probably belongs to that host.
    const clear = brokers.length === 1 && (exact || !this.working.has(familyAndPort(start.ends[1])));
    const code = refused ? 'ECONNREFUSED' : 'ETIMEDOUT';
    this.dials.push({ start, code, time: flow.lastHeard, advertised: clear ? brokers[0] : undefined });
    this.counted.add(start);
    return true;
  }

  /**
   * Hands over those that are certain by `now`. A client that tries IPv6 and then gets through on IPv4, or the
   * reverse, has not failed.
   */
  take(now: number): FailedDial[] {
    const due = this.dials.filter(({ time }) => now - time >= FALLBACK_MS);
    this.dials = this.dials.filter(({ time }) => now - time < FALLBACK_MS);
    return due.filter(({ start }) => !this.working.has(familyAndPort(start.ends[1], true)));
  }
}
