import type { Address } from '../address.ts';
import { MAX_TRACKED_FLOWS } from '../limits.ts';
import type { FlowStart } from './flow-table.ts';
import type { TcpFlow } from './tcp-flow.ts';

export interface FailedDial {
  start: FlowStart;
  code: 'ECONNREFUSED' | 'ETIMEDOUT';
  time: number;
}

/** A lone SYN may be the capture's last packet, and a second its copy on another interface. */
const MIN_UNANSWERED_MS = 2500;

function familyAndPort({ host, port }: Address, otherFamily = false): string {
  return `${host.includes(':') === otherFamily ? 4 : 6}/${port}`;
}

/** Connections to a broker's port that never opened. They carry no Kafka, but are often the whole story. */
export class FailedDials {
  private readonly dials: FailedDial[] = [];
  private readonly working = new Set<string>();

  reached(broker: Address): void {
    this.working.add(familyAndPort(broker));
  }

  /** Returns whether the flow is such a connection. */
  consider(start: FlowStart, flow: TcpFlow): boolean {
    if (!start.fromStart || flow.answered || this.dials.length >= MAX_TRACKED_FLOWS) return false;
    const refused = flow.wasReset && flow.packetsFrom(1) > 0;
    if (!refused && flow.lastHeard - start.time < MIN_UNANSWERED_MS) return false;
    this.dials.push({ start, code: refused ? 'ECONNREFUSED' : 'ETIMEDOUT', time: flow.lastHeard });
    return true;
  }

  /** A client that tries IPv6 and then gets through on IPv4, or the reverse, has not failed. */
  list(): FailedDial[] {
    return this.dials.filter(({ start }) => !this.working.has(familyAndPort(start.ends[1], true)));
  }
}
