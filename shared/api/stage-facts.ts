import { jsonText } from '../sasl/json-object.ts';
import type { CheckStage } from './check.ts';

/** JWT claims that are seconds since the epoch. */
const TIMES = ['exp', 'iat', 'nbf'];
/** These stages show no details, as their summaries already hold them. */
const SAID: CheckStage['stage'][] = ['produce', 'session'];

/** A stage's details as people read them. The text is not yet printable. */
export function stageFacts({ stage, details = {} }: CheckStage): { name: string; value: string }[] {
  if (stage === 'config' && Array.isArray(details.notes))
    return details.notes.map((note, at) => ({ name: `note ${at + 1}`, value: String(note) }));
  return Object.entries(SAID.includes(stage) ? {} : details).map(([name, value]) => {
    const time = TIMES.includes(name) && typeof value === 'number' && new Date(value * 1000).toJSON();
    return { name, value: time ? time.replace('.000', '') : jsonText(value) };
  });
}
