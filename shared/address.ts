import { printable } from './format.ts';
import { looksSecret } from './secret-text.ts';
import { UserError } from './user-error.ts';

export interface Address {
  /** A name or an IP address, without brackets. */
  host: string;
  port: number;
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** The host of an address that `formatAddress` wrote. */
export function hostOf(address: string): string {
  return address.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
}

/** The port of an address that `formatAddress` wrote; NaN if it has none. */
export function portOf(address: string): number {
  return Number(/:(\d+)$/.exec(address)?.[1]);
}

/** False for an IP address. */
export function isHostName(host: string): boolean {
  return !/^[\d.]+$|:/.test(host);
}

export function isLoopback(host: string): boolean {
  return /^(localhost|(::ffff:)?127(\.\d{1,3}){3}|::1)$/i.test(host);
}

export function isWildcard(host: string): boolean {
  return host === '0.0.0.0' || host === '::';
}

/** Strips what comes along when a value is pasted from a configuration file. */
export function unquoted(text: string): string {
  return text
    .replace(/[\u200b-\u200f\u2060\ufeff]/g, '')
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .trim()
    .replace(/^(["'`])(.*)\1$/s, '$2')
    .trim();
}

/** Errors quote what was typed, so text that may hold a password is refused first, without repeating it. */
export function refuseCredentials(typed: string, option: string): void {
  if (looksSecret(typed)) {
    throw new UserError(
      'This is a connection string or a token, not an address: use HOST:PORT, such as NAME.servicebus.windows.net:9093',
      option,
    );
  }
  if (/@|(password|secret)\s*[=:]\s*[^\d\s]/i.test(typed))
    throw new UserError('An address takes no user name or password: use HOST:PORT', option);
}

export function parsePort(text: string, option: string, lowest = 1): number {
  const port = /^\d{1,5}$/.test(text) ? Number(text) : -1;
  if (port < lowest || port > 65535) {
    throw new UserError(`"${text}" is not a port: use a number from ${lowest} to 65535`, option);
  }
  return port;
}

export function parseHost(text: string, option: string): string {
  const host = text.replace(/^\[(.*)\]$/, '$1');
  const valid = host.includes(':')
    ? URL.canParse(`http://[${host.replace(/%\w+$/, '')}]`)
    : /^[\p{L}\p{N}_.-]{1,253}$/u.test(host);
  if (!valid) throw new UserError(`"${printable(text)}" is not a host name or an IP address`, option);
  return host.toLowerCase();
}

/** Reads `HOST:PORT`, also in the forms of Kafka's own settings: `SASL_SSL://host:9093`, `[::1]:9092`. */
export function parseAddress(typed: string, option: string, lowestPort = 1): Address {
  refuseCredentials(typed, option);
  const text = printable(unquoted(typed))
    .replace(/^[\w+.-]+:\/\//, '')
    .replace(/\/$/, '');
  if (text === '') throw new UserError('The address is empty: use HOST:PORT, such as localhost:9092', option);
  const [, host, port] = /^(\[[^\]]*\]|[^:]*):([^:]+)$/.exec(text) ?? [];
  if (host === undefined || port === undefined) {
    const bareIpv6 = text.split(':').length > 2 && /^[\da-f:.]+$/i.test(text);
    if (bareIpv6)
      throw new UserError(
        `"${text}" is ambiguous: put an IPv6 address in brackets, as in [::1]:9092`,
        option,
      );
    if (/^\d+$/.test(text))
      throw new UserError(`"${text}" has no host: use HOST:PORT, such as localhost:${text}`, option);
    if (/:.*:/.test(text) && !text.endsWith(']'))
      throw new UserError(`"${text}" is not an address: use HOST:PORT`, option);
    const example = `${text.replace(/:$/, '')}:9092`;
    throw new UserError(`"${text}" has no port: use HOST:PORT, such as ${example}`, option);
  }
  if (host === '')
    throw new UserError(`"${text}" has no host: use HOST:PORT, such as localhost${text}`, option);
  return { host: parseHost(host, option), port: parsePort(port, option, lowestPort) };
}

/** Reads a list as `bootstrap.servers` holds it, with or without that name, or as a Python or JSON list. */
export function parseAddressList(typed: string, option: string): Address[] {
  refuseCredentials(typed, option);
  const items = unquoted(typed)
    .replace(/^["']?([\w.-]*[._-])?bootstrap[._-]?servers?["']?\s*(=|:\s)\s*/i, '')
    .replace(/^\[(\s*["'].*)\],?$/s, '$1')
    .replace(/["']|\\\r?\n/g, '')
    .replace(/\s*:\s+(?=\d+(?![\w.]))/g, ':')
    .split(/[,;\s]+/)
    .filter((item) => item !== '');
  return (items.length > 0 ? items : ['']).map((item) => parseAddress(item, option));
}
