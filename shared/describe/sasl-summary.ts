import type { SaslFacts } from '../capture/sasl-facts.ts';
import { formatDuration } from '../format.ts';
import { asNumber, asText, type Struct } from '../protocol/value.ts';
import { stepOf } from '../sasl/mechanisms.ts';

/** `text` takes the place of the step's own summary. */
export function summariseSasl(facts: SaslFacts, body: Struct, text = stepOf(facts).summary(facts)): string {
  const lifetime = asNumber(body.SessionLifetimeMs) ?? 0;
  const summary = (facts.step === 'error' && asText(body.ErrorMessage)) || text;
  return [summary, lifetime > 0 && `valid for ${formatDuration(lifetime)}`].filter(Boolean).join(', ');
}
