import { formatAddress, hostOf, isLoopback, isWildcard, portOf } from '../address.ts';
import { FAMILIES } from '../clients/families.ts';
import { HOSTED_DOMAIN } from '../hosted-services.ts';
import { parseIp } from '../ip-address.ts';
import { MASKED_TEXT } from '../masking/mask.ts';

const KINDS = ['user', 'host', 'client', 'topic', 'group', 'value'] as const;
export type Kind = (typeof KINDS)[number];

/** Names that are the same everywhere, and so identify nobody. They stay. */
const PUBLIC: Record<Exclude<Kind, 'client'>, RegExp> = {
  user: /^(\$ConnectionString|ANONYMOUS)$/,
  host: /^$/,
  topic: /^__(consumer_offsets|transaction_state|share_group_state|cluster_metadata)$/,
  group: /^$/,
  value: /^kafka(-cluster)?$/,
};

export function isPublic(kind: Kind, name: string): boolean {
  if (kind === 'client') return FAMILIES.some(({ publicClientId }) => publicClientId?.test(name));
  return PUBLIC[kind].test(name);
}

/** The ending that tells which service a host belongs to, and in which region. Findings depend on it. */
const SERVICE_DOMAIN = new RegExp(
  `(?:^|\\.)(${HOSTED_DOMAIN}|aivencloud\\.com|svc\\.cluster\\.local|docker\\.internal)$`,
);

/** Gives each name the same stand-in wherever it appears. A stand-in is a counter, so it cannot be reversed. */
export class StandIns {
  private readonly names = new Map(KINDS.map((kind) => [kind, new Map<string, string>()]));
  private readonly domains = new Map<string, number>();

  /** Each original with its stand-in, users first. */
  list(): { kind: Kind; original: string; standIn: string }[] {
    return KINDS.flatMap((kind) =>
      [...(this.names.get(kind) ?? [])].map(([original, standIn]) => ({ kind, original, standIn })),
    );
  }

  /** The stand-in of a name that was seen as any kind. */
  find(name: string): string | undefined {
    for (const [kind, names] of this.names) {
      const standIn = names.get(kind === 'host' ? name.toLowerCase() : name);
      if (standIn !== undefined) return standIn;
    }
    return undefined;
  }

  /** A `value` is of no known kind, and takes the stand-in that the name has as any other. */
  of(kind: Kind, name: string): string {
    if (/^\**$/.test(name) || name === MASKED_TEXT || isPublic(kind, name)) return name;
    if (kind === 'host') return this.host(name);
    return (kind === 'value' && this.find(name)) || this.assign(kind, name, (number) => `${kind}-${number}`);
  }

  /** `HOST:PORT` keeps its port. */
  address(address: string): string {
    if (/^\d+$/.test(address)) return address;
    const port = portOf(address);
    if (Number.isNaN(port) || parseIp(address)) return this.of('host', address);
    return formatAddress({ host: this.of('host', hostOf(address)), port });
  }

  private host(name: string): string {
    const host = name.toLowerCase().replace(/^::ffff:(?=\d+\.)|\.$/g, '');
    const domain = SERVICE_DOMAIN.exec(host)?.[1];
    if (isLoopback(host) || isWildcard(host) || domain === host) return name;
    if (host.startsWith('*.')) return `*${this.parentOf(host, domain)}`;
    const ipBytes = parseIp(host)?.length;
    // Addresses come from the ranges kept for tests and documents (RFC 2544, RFC 3849, RFC 2606).
    return this.assign('host', host, (number) => {
      if (ipBytes === 4) return `198.19.${(number >> 8) & 0xff}.${number & 0xff}`;
      if (ipBytes === 16) return `2001:db8::${(number & 0xffff).toString(16)}`;
      return `host-${number}${this.parentOf(host, domain)}`;
    });
  }

  /** Hosts of one domain stay in one, so that a wildcard certificate covers the same hosts as before. */
  private parentOf(host: string, service: string | undefined): string {
    const [, parent] = /\.(.*)/s.exec(host) ?? [];
    if (parent === undefined) return '';
    if (parent === service) return `.${service}`;
    if (!this.domains.has(parent)) this.domains.set(parent, this.domains.size + 1);
    return `.domain-${this.domains.get(parent)}.${service ?? 'example'}`;
  }

  private assign(kind: Kind, name: string, make: (number: number) => string): string {
    const names = this.names.get(kind) ?? new Map<string, string>();
    const standIn = names.get(name) ?? make(names.size + 1);
    names.set(name, standIn);
    return standIn;
  }
}
