// Joins a proxy's fault rules to its connections. A connection gets no frame hook until a rule is on.
import { type Address, formatAddress } from '../../shared/address.ts';
import { Injector } from '../../shared/faults/injector.ts';
import { FaultRules, type FaultSetting } from '../../shared/faults/rule-set.ts';
import { brokerNames } from '../../shared/filter/broker-names.ts';
import { now } from '../clock.ts';
import type { ProxiedConnection } from './proxied-connection.ts';

/** Where a connection leads. On the bootstrap port, `address` changes if the first target does not answer. */
export interface Destination {
  nodeId: number | undefined;
  address: Address;
}

export class Faults {
  readonly rules = new FaultRules();
  private readonly withoutHooks = new Map<ProxiedConnection, Destination>();

  set(settings: readonly FaultSetting[]): void {
    this.rules.set(settings);
    if (!this.rules.anyOn) return;
    for (const [connection, destination] of this.withoutHooks) this.add(connection, destination);
    this.withoutHooks.clear();
  }

  add(connection: ProxiedConnection, destination: Destination): void {
    if (!this.rules.anyOn) {
      this.withoutHooks.set(connection, destination);
      return;
    }
    const injector = new Injector({
      rules: this.rules,
      broker: () =>
        brokerNames({ nodeId: destination.nodeId ?? null, broker: formatAddress(destination.address) }),
      replaceBroker: () => connection.replaceBroker(),
      now,
      after: (ms, action) => setTimeout(action, ms).unref(),
    });
    connection.addFrameHooks(injector.frameHooks());
  }

  remove(connection: ProxiedConnection): void {
    this.withoutHooks.delete(connection);
  }
}
