import { type Address, formatAddress, parseAddressList } from '../../shared/address.ts';
import { refuseMixedSchemes } from '../../shared/address-scheme.ts';
import { DEFAULT_LISTEN, type PortRange, type Route } from '../../shared/options/parse-values.ts';
import { OPTIONS, type ProxyOptions, validateOptions } from '../../shared/options/proxy-options.ts';
import { parseVersionPolicy, type VersionPolicy } from '../../shared/rewrite/versions.ts';
import { UserError } from '../../shared/user-error.ts';
import { DEFAULT_RECORDING, type RecordingLimits } from '../capture/log-recorder.ts';

/** `ProxyOptions`, checked. */
export interface ProxySettings {
  targets: Address[];
  listen: Address;
  brokerPorts: PortRange | undefined;
  advertiseHost: string | undefined;
  keepHosts: boolean;
  routes: Route[];
  /** For a client whose own settings say so. */
  ipv4Only?: boolean;
  versions: VersionPolicy;
  recording: RecordingLimits;
}

export function parseRecordingLimits(options: Pick<ProxyOptions, 'maxSize' | 'records'>): RecordingLimits {
  return {
    ...DEFAULT_RECORDING,
    maxBytes: OPTIONS.maxSize.read(options.maxSize) ?? DEFAULT_RECORDING.maxBytes,
    records: OPTIONS.records.read(options.records),
  };
}

export function parseSettings(options: ProxyOptions): ProxySettings {
  refuseMixedSchemes(options.target, 'target');
  if (options.keepHosts && options.advertiseHost?.trim())
    throw new UserError(
      'Host names cannot be both kept and replaced by an advertise host: drop one',
      'advertiseHost',
    );
  const targets = parseAddressList(options.target, 'target');
  validateOptions(options);
  return {
    targets,
    listen: OPTIONS.listen.read(options.listen) ?? DEFAULT_LISTEN,
    brokerPorts: OPTIONS.brokerPorts.read(options.brokerPorts),
    advertiseHost: OPTIONS.advertiseHost.read(options.advertiseHost),
    keepHosts: OPTIONS.keepHosts.read(options.keepHosts),
    routes: OPTIONS.routes.read(options.routes),
    versions: parseVersionPolicy(options.versions ?? 'known', options.caps ?? []),
    recording: parseRecordingLimits(options),
  };
}

/** Where to dial for a broker's address. A route with a port wins over one for the whole host. */
export function routeFor(address: Address, routes: readonly Route[]): Address {
  const matching = routes.filter(({ from }) => from.host === address.host.toLowerCase());
  const route =
    matching.find(({ from }) => from.port === address.port) ?? matching.find(({ from }) => !from.port);
  return route ? { host: route.to.host, port: route.to.port ?? address.port } : address;
}

export function addressKey(address: Address): string {
  return formatAddress(address).toLowerCase();
}
