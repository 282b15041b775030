// RFC 5802, with Kafka's `tokenauth` extension for delegation tokens (KIP-48).

import { fromBase64, fromUtf8 } from '../bytes.ts';
import type { Flaw, SaslFacts } from '../capture/sasl-facts.ts';
import type { Range } from '../masking/mask.ts';
import { looksSecret } from '../secret-text.ts';
import { findFlaws, someFlaws } from './flaws.ts';
import { type Mechanism, type TokenReading, unreadable } from './mechanism.ts';

/** Far above any real message; it bounds the patterns' backtracking. */
const MAX_MESSAGE_BYTES = 4096;

// The name runs up to ",r=" even across commas, which a client that fails to escape them sends.
const CLIENT_FIRST =
  /^(?:[ny]|p=[^,]*),(?:a=([^,]*))?,(?:m=[^,]*,)?n=(.*?),r=([!-+\--~]+)((?:,[A-Za-z]+=[^,]*)*)$/ds;
const SERVER_FIRST = /^(?:m=[^,]*,)?r=([!-+\--~]+),s=([\w+/]*=*),i=(\d{1,10})(?:,[A-Za-z]+=[^,]*)*$/;
// A proof of asterisks comes from an export whose comments were removed.
const CLIENT_FINAL = /^c=([\w+/]*=*),r=([!-+\--~]+)(?:,[A-Za-oq-z][A-Za-z]*=[^,]*)*,p=([\w+/]*=*|\*+)$/;
const HOLDS_PROOF = /,p=[\w+/]{43}/;

function unescapeName(name: string): string {
  return name.replace(/=2C|=3D/g, (escaped) => (escaped === '=2C' ? ',' : '='));
}

export function escapeName(name: string): string {
  return name.replaceAll('=', '=3D').replaceAll(',', '=2C');
}

/** Where the names stand in a client's first message, given with one character per byte. */
export function scramNameRanges(message: string): { authorizationId: Range[]; user: Range[] } {
  const [, authorizationId, user] = CLIENT_FIRST.exec(message)?.indices ?? [];
  return { authorizationId: authorizationId ? [authorizationId] : [], user: user ? [user] : [] };
}

function nameFlaws(name: string): Flaw[] {
  const flaws = findFlaws('user', name);
  if (/,|=(?!2C|3D)/.test(name)) flaws.push({ field: 'user', kind: 'unescaped-name' });
  if (/\P{ASCII}/u.test(name)) flaws.push({ field: 'user', kind: 'non-ascii-name' });
  return flaws;
}

function readClientFirst(text: string): TokenReading | undefined {
  const [, authorizationId, name, nonce, rest = ''] = CLIENT_FIRST.exec(text) ?? [];
  if (name === undefined || HOLDS_PROOF.test(text) || looksSecret(text)) return undefined;
  const pairs = [...rest.matchAll(/,([A-Za-z]+)=([^,]*)/g)].map(([, key = '', value = '']) => [key, value]);
  const extensions: Record<string, string> = Object.fromEntries(pairs);
  const user = unescapeName(name);
  return {
    facts: {
      step: 'client-first',
      user,
      tokenId: extensions.tokenauth?.toLowerCase() === 'true' ? user : undefined,
      authorizationId: authorizationId && unescapeName(authorizationId),
      nonce,
      extensions: pairs.length > 0 ? extensions : undefined,
      flaws: someFlaws(nameFlaws(name)),
    },
    secrets: [],
    progress: 'continues',
  };
}

function readServerFirst(text: string): TokenReading | undefined {
  const [, nonce, salt, iterations] = SERVER_FIRST.exec(text) ?? [];
  if (nonce === undefined) return undefined;
  return {
    facts: { step: 'server-first', nonce, salt, iterations: Number(iterations) },
    secrets: [],
    progress: 'continues',
  };
}

function checkNonce(nonce: string, earlier: readonly SaslFacts[]): SaslFacts['nonceCheck'] {
  const [clientFirst, serverFirst] = earlier;
  if (!clientFirst?.nonce || !serverFirst?.nonce) return undefined;
  if (nonce === serverFirst.nonce) return 'matches';
  return nonce === clientFirst.nonce + serverFirst.nonce ? 'doubled' : 'differs';
}

// With the first two messages, either the proof or the signature permits offline guessing.
function readClientFinal(
  text: string,
  length: number,
  earlier: readonly SaslFacts[],
): TokenReading | undefined {
  const [, channelBinding, nonce, proof = ''] = CLIENT_FINAL.exec(text) ?? [];
  if (nonce === undefined) return undefined;
  return {
    facts: {
      step: 'client-final',
      channelBinding,
      nonce,
      nonceCheck: checkNonce(nonce, earlier),
      secretLength: fromBase64(proof)?.length,
    },
    secrets: [[length - proof.length, length]],
    progress: 'continues',
  };
}

function readServerFinal(text: string, length: number): TokenReading | undefined {
  if (/^e=[a-z-]+$/.test(text)) {
    return { facts: { step: 'error', reply: { error: text.slice(2) } }, secrets: [], progress: 'refused' };
  }
  if (!text.startsWith('v=')) return undefined;
  return {
    facts: { step: 'server-final', secretLength: fromBase64(text.slice(2))?.length },
    secrets: [[2, length]],
    progress: 'accepted',
  };
}

export const scram: Mechanism = {
  name: /^SCRAM-/,
  read(token, { from, earlier }) {
    // No message holds a NUL, but the size of a frame that was run into this one does.
    const text = token.length > MAX_MESSAGE_BYTES || token.includes(0) ? '' : fromUtf8(token);
    const firstRound = earlier.length < 2;
    if (from === 'client') {
      return (
        (firstRound ? readClientFirst(text) : readClientFinal(text, token.length, earlier)) ??
        unreadable(token)
      );
    }
    if (firstRound) return readServerFirst(text) ?? unreadable(token);
    return readServerFinal(text, token.length) ?? unreadable(token, 'unconfirmed');
  },
};
