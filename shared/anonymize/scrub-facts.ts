import { toBinaryText, toUtf8 } from '../bytes.ts';
import type { Json, JsonObject, SaslFacts } from '../capture/sasl-facts.ts';
import type { Range } from '../masking/mask.ts';
import { asterisks, type OwnFact } from '../sasl/mechanism.ts';
import { mechanismOf, stepOf } from '../sasl/mechanisms.ts';
import { isVocabulary } from './scrub-message.ts';
import { ifPresent, type Scrubber } from './scrubber.ts';

/** Members of a JWT or of a broker's reply whose values are times or vocabulary. */
const PUBLIC_MEMBERS = /^(exp|iat|nbf|auth_time|alg|typ|enc|ver|version|tokenauth)$/;
const SENTENCES = /^(status|error|error_description|message)$/;
const USERS = /^(sub|client_id|azp|appid|email|upn|preferred_username|username|name)$/;
/** Any other member's name may be its owner's own, as in `https://example.com/roles`. */
const STANDARD_NAMES =
  /^(iss|aud|jti|kid|x5t|scope|scp|roles|groups|tid|oid|request-id|openid-configuration|logicalCluster|identityPoolId)$/;

function scrubJson(name: string, value: Json, scrubber: Scrubber): Json {
  if (Array.isArray(value)) return value.map((item) => scrubJson(name, item, scrubber));
  if (value === null || typeof value === 'boolean') return value;
  if (typeof value === 'object') return scrubObject(value, scrubber);
  return PUBLIC_MEMBERS.test(name) ? value : scrubMember(name, String(value), scrubber);
}

function scrubMember(name: string, value: string, scrubber: Scrubber): string {
  if (PUBLIC_MEMBERS.test(name)) return value;
  if (SENTENCES.test(name)) return scrubber.text(value);
  if (USERS.test(name)) return scrubber.name('user', value);
  return /^\w+:\/\/[^\s,]+$/.test(value) ? scrubber.address(value) : scrubber.name('value', value);
}

function scrubName(name: string, scrubber: Scrubber): string {
  const standard = [PUBLIC_MEMBERS, SENTENCES, USERS, STANDARD_NAMES].some((names) => names.test(name));
  return standard ? name : scrubber.name('value', name);
}

function scrubObject(object: JsonObject, scrubber: Scrubber): JsonObject {
  return Object.fromEntries(
    Object.entries(object).map(([name, value]) => [
      scrubName(name, scrubber),
      scrubJson(name, value, scrubber),
    ]),
  );
}

/** Scrubs the facts that all mechanisms share, and the mechanism does its own. Any other fact is left out. */
export function scrubFacts(facts: SaslFacts, scrubber: Scrubber): SaslFacts {
  const user = (name: string): string => scrubber.name('user', name);
  const object = (members: JsonObject): JsonObject => scrubObject(members, scrubber);
  return {
    mechanism: isVocabulary('Mechanism', facts.mechanism)
      ? facts.mechanism
      : scrubber.name('value', facts.mechanism),
    step: facts.step,
    user: ifPresent(facts.user, user),
    authorizationId: ifPresent(facts.authorizationId, user),
    flaws: facts.flaws,
    secretLength: facts.secretLength,
    secretId: facts.secretId,
    swapped: facts.swapped,
    extensions: ifPresent(facts.extensions, (extensions) =>
      Object.fromEntries(
        Object.entries(extensions).map(([name, text]) => [
          /[^A-Za-z]/.test(name) ? scrubName(name, scrubber) : name,
          scrubMember(name, text, scrubber),
        ]),
      ),
    ),
    ...mechanismOf(facts)?.scrub(facts, {
      name: (kind, name) => ifPresent(name, (present) => scrubber.name(kind, present)),
      members: (members) => ifPresent(members, object),
    }),
    reply: ifPresent(facts.reply, object),
  } satisfies Record<Exclude<keyof SaslFacts, OwnFact>, unknown>;
}

/**
 * Writes a token afresh from scrubbed facts, so that it still reads as the step that it was. `length` is that
 * of the token it replaces. The masks count from the token's start.
 */
export function standInToken(
  facts: SaslFacts | undefined,
  length: number,
): { token: Uint8Array; masks: Range[] } {
  const token = toUtf8((facts && stepOf(facts).standIn?.(facts, length)) ?? asterisks(length));
  const runs = [...toBinaryText(token).matchAll(/\*+/g)];
  return { token, masks: runs.map(({ index, 0: run }) => [index, index + run.length]) };
}
