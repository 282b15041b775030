// RFC 4752 over Kerberos (RFC 4120, RFC 4121). Every token is masked whole: a ticket permits guessing
// the service's password.
import { fromUtf8, int16At, toHex } from '../bytes.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { type DerElement, derChildren, derNumber, readDer } from '../der.ts';
import {
  ACCEPTED,
  hostField,
  type MechanismDefinition,
  type Progress,
  type TokenReading,
  unreadable,
} from './mechanism.ts';

type Step = 'ticket' | 'ticket-reply' | 'continue' | 'layer-offer' | 'layer-choice';
type Fact = 'realm' | 'service' | 'host' | 'mutual' | 'keyVersion' | 'encryptionType';
type Reading = TokenReading<Step, Fact>;

const GSS_TOKEN = 0x60;
const KERBEROS_OID = '2a864886f712010202';
const MUTUAL_REQUIRED = 0x20;
const WRAP_TOKEN = 0x0504;
const WRAP_SEALED = 0x02;
const WRAP_HEADER_BYTES = 16;
const LAYER_BYTES = 4;

/** The Kerberos message inside a GSS-API initial token, after the two bytes that give its kind. */
function kerberosMessage(token: Uint8Array): Uint8Array | undefined {
  const oid = token[0] === GSS_TOKEN ? readDer(readDer(token)?.content) : undefined;
  return oid?.content.length === 9 && toHex(oid.content) === KERBEROS_OID ? oid.rest.subarray(2) : undefined;
}

/** Clients of Kafka 0.9 open with such a token and no handshake. */
export function isKerberosToken(token: Uint8Array): boolean {
  return kerberosMessage(token) !== undefined;
}

/** The value of the member `[number]` of a sequence. */
function member(sequence: DerElement | undefined, number: number): DerElement | undefined {
  return readDer(derChildren(sequence).find((child) => child.tag === 0xa0 + number)?.content);
}

function smallNumber(element: DerElement | undefined): number | undefined {
  return element && element.content.length <= 5 ? derNumber(element.content) : undefined;
}

function readTicket(token: Uint8Array): Reading['facts'] | undefined {
  const request = readDer(readDer(kerberosMessage(token))?.content);
  const ticket = readDer(member(request, 3)?.content);
  const realm = member(ticket, 1);
  if (!realm) return undefined;
  const [service, host] = derChildren(member(member(ticket, 2), 1)).map((part) => fromUtf8(part.content));
  const encrypted = member(ticket, 3);
  return {
    step: 'ticket',
    realm: fromUtf8(realm.content),
    service,
    host,
    mutual: ((member(request, 2)?.content[1] ?? 0) & MUTUAL_REQUIRED) !== 0,
    encryptionType: smallNumber(member(encrypted, 0)),
    keyVersion: smallNumber(member(encrypted, 1)),
  };
}

/** The Java client names its principal, unencrypted, in its last token. */
function readPrincipal(token: Uint8Array): string | undefined {
  const rotated = int16At(token, 6) !== 0;
  if (int16At(token, 0) !== WRAP_TOKEN || (token[2] ?? 0) & WRAP_SEALED || rotated) return undefined;
  const name = fromUtf8(
    token.subarray(WRAP_HEADER_BYTES + LAYER_BYTES, Math.max(0, token.length - int16At(token, 4))),
  );
  return /^[\p{L}\p{N}_./@$-]{1,255}$/u.test(name) ? name : undefined;
}

export function servicePrincipal({ service, host, realm }: SaslFacts): string {
  return `${[service, host].filter(Boolean).join('/')}@${realm}`;
}

export const gssapi: MechanismDefinition<Step, Fact> = {
  name: /^GSSAPI$/,
  read(token, { from, raw, earlier }) {
    const masked = (facts: Reading['facts'], progress: Progress = 'continues'): Reading => ({
      facts,
      secrets: [[0, token.length]],
      progress,
    });
    if (from === 'broker') {
      if (earlier.at(-1)?.step === 'layer-choice' && token.length === 0) return ACCEPTED;
      return masked({ step: token[0] === GSS_TOKEN ? 'ticket-reply' : 'layer-offer' });
    }
    if (token.length === 0) return masked({ step: 'continue' });
    if (earlier.length === 0) {
      const ticket = readTicket(token);
      return ticket ? masked(ticket) : unreadable(token);
    }
    // Without a header there is no final broker token: a Kafka request may follow at once.
    return masked({ step: 'layer-choice', user: readPrincipal(token) }, raw ? 'unconfirmed' : 'continues');
  },
  steps: {
    ticket: {
      title: 'Kerberos ticket',
      explanation: "The client presents a ticket for the broker's principal.",
      next: "the broker's Kerberos token",
      summary: (facts) => `${facts.mechanism}, ticket for ${servicePrincipal(facts)}`,
    },
    'ticket-reply': {
      title: 'Ticket accepted',
      explanation: 'The broker could read the ticket, and proves its own identity.',
      next: 'an empty token',
      summary: () => 'ticket reply',
    },
    continue: {
      title: 'Continue',
      explanation: 'An empty token gives the broker its turn.',
      next: "the broker's security layers",
      summary: () => 'continue',
    },
    'layer-offer': {
      title: 'Security layers',
      explanation: 'The broker accepts the ticket and offers its security layers.',
      next: "the client's choice",
      summary: () => 'layer offer',
    },
    'layer-choice': {
      title: 'Layer chosen',
      explanation: 'The client chooses a security layer, which ends the exchange.',
      next: 'an answer to the next request',
      summary: ({ user }) => `layer choice${user ? `, user ${user}` : ''}`,
    },
  },
  fields: (facts) => [
    { name: 'Realm', value: facts.realm, note: 'The Kerberos realm of the service.' },
    { name: 'Service', value: facts.service, note: "The first part of the broker's principal." },
    hostField(facts),
    {
      name: 'Key version',
      value: facts.keyVersion,
      note: "The broker's keytab must hold this version of its key.",
    },
    {
      name: 'Encryption type',
      value: facts.encryptionType,
      note: 'As Kerberos numbers them: 18 is AES-256.',
    },
    { name: 'Mutual', value: facts.mutual, note: 'Whether the broker must prove itself too.' },
  ],
  diff: { circumstantial: /^(Host|KeyVersion)$/ },
  scrub: ({ host, realm, service, mutual, keyVersion, encryptionType }, { name }) => ({
    host: name('host', host),
    realm: name('value', realm),
    service: name('value', service),
    mutual,
    keyVersion,
    encryptionType,
  }),
};
