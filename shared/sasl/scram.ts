// RFC 5802, with Kafka's `tokenauth` extension for delegation tokens (KIP-48).

import { fromBase64, fromUtf8, toBinaryText } from '../bytes.ts';
import type { Flaw, SaslFacts } from '../capture/sasl-facts.ts';
import { counted } from '../format.ts';
import { looksSecret } from '../secret-text.ts';
import { findFlaws, someFlaws } from './flaws.ts';
import {
  asterisks,
  type MechanismDefinition,
  type NameRanges,
  type TokenReading,
  unreadable,
} from './mechanism.ts';

type Step = 'client-first' | 'server-first' | 'client-final' | 'server-final';
type Fact = 'tokenId' | 'nonce' | 'nonceCheck' | 'salt' | 'iterations' | 'channelBinding';
type Reading = TokenReading<Step, Fact>;

/** Far above any real message; it bounds the patterns' backtracking. */
const MAX_MESSAGE_BYTES = 4096;

// The name runs up to ",r=" even across commas, which a client that fails to escape them sends.
const CLIENT_FIRST =
  /^(?:[ny]|p=[^,]*),(?:a=([^,]*))?,(?:m=[^,]*,)?n=(.*?),r=([!-+\--~]+)((?:,[A-Za-z]+=[^,]*)*)$/ds;
const SERVER_FIRST = /^(?:m=[^,]*,)?r=([!-+\--~]+),s=([\w+/]*=*),i=(\d{1,10})(?:,[A-Za-z]+=[^,]*)*$/;
// A proof of asterisks comes from an export whose comments were removed.
const CLIENT_FINAL = /^c=([\w+/]*=*),r=([!-+\--~]+)(?:,[A-Za-oq-z][A-Za-z]*=[^,]*)*,p=([\w+/]*=*|\*+)$/;
const NAMES = /^([^,]*,)(?:a=([^,]*))?(,(?:m=[^,]*,)?n=)(.*?)(?=,r=[!-+\--~]+(?:,[A-Za-z]+=[^,]*)*$)/s;
const HOLDS_PROOF = /,p=[\w+/]{43}/;

function unescapeName(name: string): string {
  return name.replace(/=2C|=3D/g, (escaped) => (escaped === '=2C' ? ',' : '='));
}

export function escapeName(name: string): string {
  return name.replaceAll('=', '=3D').replaceAll(',', '=2C');
}

/** Where the names stand in a client's first message. */
function nameRanges(token: Uint8Array): NameRanges {
  const [, authorizationId, user] = CLIENT_FIRST.exec(toBinaryText(token))?.indices ?? [];
  return { authorizationId: authorizationId ? [authorizationId] : [], user: user ? [user] : [] };
}

function shortenNames(text: string, facts: SaslFacts, shorten: (name: string) => string): string {
  const replaced = (sent: string, name = ''): string => {
    const short = shorten(name);
    // A client that fails to escape a name is still shown doing so.
    return short === name ? sent : escapeName(short) + (/,|=(?!2C|3D)/.exec(sent)?.[0] ?? '');
  };
  return text.replace(
    NAMES,
    (_, flag: string, actsAs: string | undefined, between: string, sent: string) =>
      flag +
      (actsAs ? `a=${replaced(actsAs, facts.authorizationId)}` : '') +
      between +
      replaced(sent, facts.user),
  );
}

function nameFlaws(name: string): Flaw[] {
  const flaws = findFlaws('user', name);
  if (/,|=(?!2C|3D)/.test(name)) flaws.push({ field: 'user', kind: 'unescaped-name' });
  if (/\P{ASCII}/u.test(name)) flaws.push({ field: 'user', kind: 'non-ascii-name' });
  return flaws;
}

function readClientFirst(text: string): Reading | undefined {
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

function readServerFirst(text: string): Reading | undefined {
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
function readClientFinal(text: string, length: number, earlier: readonly SaslFacts[]): Reading | undefined {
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

function readServerFinal(text: string, length: number): Reading | undefined {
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

const NONCE_CHECKS: Record<NonNullable<SaslFacts['nonceCheck']>, string> = {
  matches: "matches the broker's",
  doubled: "repeats the client's part",
  differs: "differs from the broker's",
};

/** With these nonces, a stand-in token gives the same `nonceCheck` as the real one. */
const STAND_IN_NONCES = { matches: 'clientbroker', doubled: 'clientclientbroker', differs: 'other' } as const;

function identity({ tokenId, user }: SaslFacts): string {
  return `${tokenId ? 'delegation token' : 'user'} ${user}`;
}

function iterationCount({ iterations = 0 }: SaslFacts): string {
  return counted(iterations, 'iteration');
}

export const scram: MechanismDefinition<Step, Fact> = {
  name: /^SCRAM-/,
  read(token, { from, earlier }) {
    // No SCRAM message holds a NUL. One here is the size prefix of a next frame that was sent as part of this token.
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
  steps: {
    'client-first': {
      title: 'Client first',
      explanation: 'The client names its user. The password is not involved yet.',
      next: "the user's salt",
      summary: (facts) => `${facts.mechanism} client-first, ${identity(facts)}`,
      handshakeDetail: identity,
      diffDetail: identity,
      names: { ranges: nameRanges, shorten: shortenNames },
      standIn: ({ user = '', tokenId, flaws }) =>
        flaws?.some(({ kind }) => kind === 'unescaped-name')
          ? undefined
          : `n,,n=${user},r=client${tokenId === undefined ? '' : ',tokenauth=true'}`,
    },
    'server-first': {
      title: 'Server first',
      explanation: "The broker knows the user, and sends the salt of that user's credential.",
      next: "the client's proof",
      summary: (facts) => `server-first, ${iterationCount(facts)}`,
      handshakeDetail: iterationCount,
      diffDetail: iterationCount,
      standIn: ({ iterations }) => `r=${STAND_IN_NONCES.matches},s=,i=${iterations}`,
    },
    'client-final': {
      title: 'Client final',
      explanation: 'The client proves that it knows the password without sending it.',
      next: "the broker's signature",
      summary: () => 'client-final',
      handshakeDetail: ({ nonceCheck }) => (nonceCheck ? `nonce ${nonceCheck}, proof masked` : ''),
      diffDetail: () => 'proof sent',
      secret: {
        name: 'Proof',
        note: 'New for each login, so whether two logins used one password is unknown.',
        diff: { path: 'Proof', changes: 'each-login' },
      },
      standIn: ({ nonceCheck = 'differs', secretLength }) =>
        `c=biws,r=${STAND_IN_NONCES[nonceCheck]},p=${asterisks(secretLength)}`,
    },
    'server-final': {
      title: 'Server final',
      explanation: 'The broker accepts the proof, and proves that it holds the credential too.',
      summary: () => 'server-final',
      handshakeDetail: () => '',
      diffDetail: () => 'accepted',
      secret: { name: 'Signature' },
      standIn: (_, length) => `v=${asterisks(length - 2)}`,
    },
  },
  namesInOneToken: true,
  fields: ({ channelBinding, nonce, nonceCheck, salt, iterations }) => [
    {
      name: 'Channel binding',
      value: channelBinding === 'biws' ? 'none (biws)' : channelBinding,
      note: 'Kafka does not bind a login to TLS.',
    },
    {
      name: 'Nonce',
      value: nonce,
      note: nonceCheck ? `It ${NONCE_CHECKS[nonceCheck]}.` : 'Random, so that a login cannot be replayed.',
      tone: nonceCheck && (nonceCheck === 'matches' ? 'ok' : 'error'),
    },
    {
      name: 'Salt',
      value: salt,
      note: 'Stored with the credential. The broker sends it only for a user that it knows.',
    },
    { name: 'Iterations', value: iterations, note: 'How often the password is hashed.' },
  ],
  diff: { alwaysNew: /^(Nonce|Salt)$/ },
  scrub: ({ tokenId, nonceCheck, iterations }, { name }) => ({
    tokenId: name('user', tokenId),
    nonce: undefined,
    nonceCheck,
    salt: undefined,
    iterations,
    channelBinding: undefined,
  }),
};
