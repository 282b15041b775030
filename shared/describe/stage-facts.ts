import type { CheckStage } from '../api/check.ts';
import type { Json } from '../sasl/facts.ts';

/** JWT claims that are seconds since the epoch. */
const TIMES = ['exp', 'iat', 'nbf'];
/** Their summaries say it all. */
const SAID: CheckStage['stage'][] = ['produce', 'session'];

function text(value: Json): string {
  if (Array.isArray(value)) return value.map(text).join(', ');
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A stage's details as people read them. The text is not yet printable. */
export function stageFacts({ stage, details = {} }: CheckStage): { name: string; value: string }[] {
  return Object.entries(SAID.includes(stage) ? {} : details).map(([name, value]) => {
    const time = TIMES.includes(name) && typeof value === 'number' && new Date(value * 1000).toJSON();
    return { name, value: time ? time.replace('.000', '') : text(value) };
  });
}
