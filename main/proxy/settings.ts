import {
  type Address,
  formatAddress,
  isWildcard,
  parseAddress,
  parseAddressList,
  parseHost,
  parsePort,
  refuseCredentials,
  unquoted,
} from '../../shared/address.ts';
import { refuseMixedSchemes } from '../../shared/address-scheme.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { parseVersionPolicy, type VersionPolicy } from '../../shared/rewrite/versions.ts';
import { UserError } from '../../shared/user-error.ts';
import { DEFAULT_RECORDING, type RecordingLimits } from '../capture/log-recorder.ts';

const DEFAULT_LISTEN: Address = { host: 'localhost', port: 19092 };

export interface PortRange {
  first: number;
  last: number;
}

interface Route {
  /** Without a port, it stands for every port of the host. */
  from: Partial<Address>;
  to: { host: string; port?: number };
}

/** `ProxyOptions`, checked. */
export interface ProxySettings {
  targets: Address[];
  listen: Address;
  brokerPorts: PortRange | undefined;
  advertiseHost: string | undefined;
  keepHosts: boolean;
  routes: Route[];
  versions: VersionPolicy;
  recording: RecordingLimits;
}

/** A form's empty field is an option left out. */
function given<Result>(typed: string | undefined, parse: (text: string) => Result): Result | undefined {
  const text = unquoted(typed ?? '');
  return text === '' ? undefined : parse(text);
}

export function parseListen(text: string): Address {
  return parseAddress(
    /^:?\d+$/.test(text) ? `${DEFAULT_LISTEN.host}:${text.replace(':', '')}` : text,
    'listen',
    0,
  );
}

function parsePortRange(text: string): PortRange {
  const [, first, last] = /^(\d+)\s*(?:-|–|\.\.)\s*(\d+)$/.exec(text) ?? [];
  if (!first || !last)
    throw new UserError(`"${text}" is not a port range: use FIRST-LAST, such as 19093-19099`, 'brokerPorts');
  const range = { first: parsePort(first, 'brokerPorts'), last: parsePort(last, 'brokerPorts') };
  if (range.first > range.last)
    throw new UserError(`The port range "${text}" ends before it starts`, 'brokerPorts');
  return range;
}

function parseAdvertiseHost(text: string): string {
  refuseCredentials(text, 'advertiseHost');
  if (isWildcard(text))
    throw new UserError(
      `${text} is an address that no client can dial: give the name by which they reach this machine`,
      'advertiseHost',
    );
  if (!/^[^:]*:\d+$/.test(text)) return parseHost(text, 'advertiseHost');
  throw new UserError(
    `"${text}" has a port, but each broker gets its own: give the host alone`,
    'advertiseHost',
  );
}

function parseRoute(text: string): Route {
  refuseCredentials(text, 'routes');
  const sides = text.split('=').map((side) => side.trim());
  const [from, to] = sides.map((side) =>
    /:\d+\/?$/.test(side) ? parseAddress(side, 'routes') : side && { host: parseHost(side, 'routes') },
  );
  if (!from || !to || sides.length > 2) {
    throw new UserError(
      `"${text}" is not a route: use ADVERTISED=REACHABLE, such as kafka:9092=localhost:29092`,
      'routes',
    );
  }
  return { from, to };
}

const SIZE_UNITS = 'kmgt';

function parseSize(text: string): number {
  const [, digits, prefix = '', binary] = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])(i)?)?b?$/i.exec(text) ?? [];
  const power = prefix ? SIZE_UNITS.indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = Math.round(Number(digits) * (binary ? 1024 : 1000) ** power);
  if (!(bytes > 0))
    throw new UserError(`"${text}" is not a size: use a number and a unit, such as 500MB or 4GiB`, 'maxSize');
  return bytes;
}

export function parseRecordingLimits(options: Pick<ProxyOptions, 'maxSize' | 'records'>): RecordingLimits {
  return {
    ...DEFAULT_RECORDING,
    maxBytes: given(options.maxSize, parseSize) ?? DEFAULT_RECORDING.maxBytes,
    records: options.records ?? true,
  };
}

export function parseSettings(options: ProxyOptions): ProxySettings {
  refuseMixedSchemes(options.target, 'target');
  if (options.keepHosts && options.advertiseHost?.trim())
    throw new UserError(
      'Host names cannot be both kept and replaced by an advertise host: drop one',
      'advertiseHost',
    );
  return {
    targets: parseAddressList(options.target, 'target'),
    listen: given(options.listen, parseListen) ?? DEFAULT_LISTEN,
    brokerPorts: given(options.brokerPorts, parsePortRange),
    advertiseHost: given(options.advertiseHost, parseAdvertiseHost),
    keepHosts: options.keepHosts ?? false,
    routes: (options.routes ?? [])
      .flatMap((list) => list.split(','))
      .flatMap((route) => given(route, parseRoute) ?? []),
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
