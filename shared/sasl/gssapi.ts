// RFC 4752 over Kerberos (RFC 4120, RFC 4121). Every token is masked whole: a ticket permits guessing
// the service's password.
import { fromUtf8, int16At, toHex } from '../bytes.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { type DerElement, derChildren, derNumber, readDer } from '../der.ts';
import { ACCEPTED, type Mechanism, type Progress, type TokenReading, unreadable } from './mechanism.ts';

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

function readTicket(token: Uint8Array): Omit<SaslFacts, 'mechanism'> | undefined {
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

export const gssapi: Mechanism = {
  name: /^GSSAPI$/,
  read(token, { from, raw, earlier }) {
    const masked = (facts: TokenReading['facts'], progress: Progress = 'continues'): TokenReading => ({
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
};
