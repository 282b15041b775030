// What the proxy changes in responses: brokers' addresses, so that clients stay on Kaftap, and version ranges.
import type { Address } from '../../shared/address.ts';
import type { FrameHook } from '../../shared/relay/frame-hook.ts';
import { addressRewriter } from '../../shared/rewrite/addresses.ts';
import { versionRewriter } from '../../shared/rewrite/versions.ts';
import type { BrokerListeners } from './broker-listeners.ts';
import { canKeep } from './keep-hosts.ts';
import type { ProxySettings } from './settings.ts';

/** The host that clients are told to dial for a broker. `ownHost` is where they reach Kaftap. */
export function advertisedHost(broker: Address, ownHost: string, settings: ProxySettings): string {
  return settings.keepHosts && canKeep(broker.host) ? broker.host : (settings.advertiseHost ?? ownHost);
}

/** The frame hooks of one connection. `discovered` is told of brokers that have no listener yet. */
export function rewritingHooks(
  settings: ProxySettings,
  brokerListeners: BrokerListeners,
  ownHost: string,
  discovered: (brokers: Address[]) => void,
): FrameHook[] {
  return [
    versionRewriter(settings.versions),
    addressRewriter({
      locate(broker) {
        const port = brokerListeners.portOf(broker);
        return typeof port === 'number' ? { host: advertisedHost(broker, ownHost, settings), port } : port;
      },
      openListeners(brokers, done) {
        brokerListeners.open(brokers, done);
        discovered(brokers);
      },
    }),
  ];
}
