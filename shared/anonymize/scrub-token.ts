// A token is written afresh from its scrubbed facts, so that it still reads as the step that it was.
import { toBinaryText, toUtf8 } from '../bytes.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { MAX_LOGIN_FRAME_BYTES } from '../limits.ts';
import type { Range } from '../masking/mask.ts';

const NONCES = { matches: 'clientbroker', doubled: 'clientclientbroker', differs: 'other' } as const;

function masked(length: number): string {
  return '*'.repeat(Math.max(0, Math.min(length, MAX_LOGIN_FRAME_BYTES)));
}

function textOf(facts: SaslFacts | undefined, length: number): string {
  const { user = '', authorizationId = '', secretLength = 0, reply } = facts ?? {};
  switch (facts?.step) {
    case 'credentials':
      return `${authorizationId}\0${user}\0${masked(secretLength)}`;
    case 'client-first':
      if (facts.flaws?.some(({ kind }) => kind === 'unescaped-name')) return masked(length);
      return `n,,n=${user},r=client${facts.tokenId === undefined ? '' : ',tokenauth=true'}`;
    case 'server-first':
      return `r=${NONCES.matches},s=,i=${facts.iterations}`;
    case 'client-final':
      return `c=biws,r=${NONCES[facts.nonceCheck ?? 'differs']},p=${masked(secretLength)}`;
    case 'server-final':
      return `v=${masked(length - 2)}`;
    case 'bearer-token':
      return `n,,\x01auth=Bearer ${masked(secretLength)}\x01\x01`;
    case 'refusal-acknowledged':
      return '\x01';
    case 'refusal':
    case 'accepted':
      return reply ? JSON.stringify(reply) : masked(length);
    default:
      return masked(length);
  }
}

/** `length` is that of the token it replaces. The masks count from the token's start. */
export function standInToken(
  facts: SaslFacts | undefined,
  length: number,
): { token: Uint8Array; masks: Range[] } {
  const token = toUtf8(textOf(facts, length));
  const runs = [...toBinaryText(token).matchAll(/\*+/g)];
  return { token, masks: runs.map(({ index, 0: run }) => [index, index + run.length]) };
}
