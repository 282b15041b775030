// Reads the text of an option, and refuses it with a message that says what is expected.
import {
  type Address,
  isWildcard,
  parseAddress,
  parseHost,
  parsePort,
  refuseCredentials,
} from '../address.ts';
import { UserError } from '../user-error.ts';

export const DEFAULT_LISTEN: Address = { host: 'localhost', port: 19092 };

export interface PortRange {
  first: number;
  last: number;
}

export interface Route {
  /** Without a port, it stands for every port of the host. */
  from: Partial<Address>;
  to: { host: string; port?: number };
}

export function parseListen(text: string): Address {
  return parseAddress(
    /^:?\d+$/.test(text) ? `${DEFAULT_LISTEN.host}:${text.replace(':', '')}` : text,
    'listen',
    0,
  );
}

export function parsePortRange(text: string): PortRange {
  const [, first, last] = /^(\d+)\s*(?:-|–|\.\.)\s*(\d+)$/.exec(text) ?? [];
  if (!first || !last)
    throw new UserError(`"${text}" is not a port range: use FIRST-LAST, such as 19093-19099`, 'brokerPorts');
  const range = { first: parsePort(first, 'brokerPorts'), last: parsePort(last, 'brokerPorts') };
  if (range.first > range.last)
    throw new UserError(`The port range "${text}" ends before it starts`, 'brokerPorts');
  return range;
}

export function parseAdvertiseHost(text: string): string {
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

export function parseRoute(text: string): Route {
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

export function parseSize(text: string): number {
  const [, digits, prefix = '', binary] = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])(i)?)?b?$/i.exec(text) ?? [];
  const power = prefix ? SIZE_UNITS.indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = Math.round(Number(digits) * (binary ? 1024 : 1000) ** power);
  if (!(bytes > 0))
    throw new UserError(`"${text}" is not a size: use a number and a unit, such as 500MB or 4GiB`, 'maxSize');
  return bytes;
}
