// A SASL token's facts as named and explained fields.

import type { Flaw, SaslFacts } from '../../capture/sasl-facts.ts';
import { counted } from '../../format.ts';
import { jsonText } from '../../sasl/json-object.ts';
import type { TokenField } from '../../sasl/mechanism.ts';
import { mechanismOf, stepOf } from '../../sasl/mechanisms.ts';
import { FLAW_WORDS } from '../words.ts';
import type { StepField } from './diagram.ts';

export function flawText({ field, kind }: Flaw): string {
  return `${field} ${FLAW_WORDS[kind]}`;
}

function shown({ value, ...field }: TokenField): StepField[] {
  if (value === undefined) return [];
  if (typeof value === 'boolean') return [{ ...field, value: value ? 'yes' : 'no' }];
  return [{ ...field, value: String(value) }];
}

function secretField(facts: SaslFacts, compared: string | undefined): TokenField[] {
  const { secret } = stepOf(facts);
  if (!secret || facts.secretLength === undefined) return [];
  const value = `masked, ${counted(facts.secretLength, 'byte')}`;
  return [{ name: secret.name, value, note: secret.note ?? compared, tone: 'masked' }];
}

/** `compared` says how the token's secret compares with others in the capture. */
export function tokenFields(facts: SaslFacts, time: number, compared: string | undefined): StepField[] {
  const mechanism = mechanismOf(facts);
  const fields: TokenField[] = [
    {
      name: facts.tokenId ? 'Delegation token' : 'User',
      value: facts.claims ? undefined : facts.user,
      note: 'Who the client says it is.',
    },
    {
      name: 'Acts as',
      value: facts.authorizationId,
      note: 'Kafka wants this empty, or the same as the user.',
    },
    ...(mechanism?.fields(facts) ?? []),
    ...secretField(facts, compared),
    ...(facts.flaws ?? []).map(
      (flaw): TokenField => ({ name: 'Flaw', value: `The ${flawText(flaw)}`, tone: 'error' }),
    ),
    ...(mechanism?.credentialFields?.(facts, time) ?? []),
    ...Object.entries(facts.extensions ?? {}).map(([name, value]) => ({
      name,
      value,
      note: 'A SASL extension.',
    })),
    ...Object.entries(facts.reply ?? {}).map(([name, value]) => ({
      name,
      value: jsonText(value),
      note: "From the broker's reply.",
    })),
  ];
  return fields.flatMap(shown);
}
