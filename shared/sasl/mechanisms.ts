// The SASL mechanisms that Kaftap reads, one module each. A *token* is one message of a login, from either
// side. Its *step* says which message it is, such as SCRAM's `client-first`. Its *facts* are what is read from
// it before its secrets are masked; they are stored in the capture and never hold a secret. A *flaw* is a likely
// slip in a value, such as a trailing newline. To *scrub* is to replace names for an anonymised export.
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { awsMskIam } from './aws-msk-iam.ts';
import { gssapi } from './gssapi.ts';
import type { CommonStep, Mechanism, StepDefinition } from './mechanism.ts';
import { oauthbearer } from './oauthbearer.ts';
import { plain } from './plain.ts';
import { scram } from './scram.ts';

const MECHANISMS: readonly Mechanism[] = [plain, scram, oauthbearer, awsMskIam, gssapi];

const COMMON_STEPS: Record<CommonStep, StepDefinition> & Mechanism['steps'] = {
  accepted: {
    title: 'Login accepted',
    explanation: 'The broker accepts the login. Ordinary requests may follow.',
    summary: () => 'accepted',
    standIn: ({ reply }) => reply && JSON.stringify(reply),
  },
  error: {
    title: 'Login refused',
    explanation: 'The broker refuses the login, and will close the connection.',
    summary: () => 'refused',
  },
  unreadable: {
    title: 'Token',
    explanation: 'Kaftap cannot read this token, so all of it is masked.',
    next: 'the next token',
    summary: ({ mechanism }) => `${mechanism} token, not decoded`,
  },
};

export function findMechanism(name: string): Mechanism | undefined {
  return MECHANISMS.find((mechanism) => mechanism.name.test(name));
}

/** The mechanism that read these facts. If the named one has no such step, the first that has. */
export function mechanismOf({
  mechanism,
  step,
}: Pick<SaslFacts, 'mechanism' | 'step'>): Mechanism | undefined {
  const named = findMechanism(mechanism);
  return COMMON_STEPS[step] || named?.steps[step] ? named : MECHANISMS.find(({ steps }) => steps[step]);
}

/** A token without facts counts as unreadable. */
export function stepOf(facts: SaslFacts | undefined): StepDefinition {
  return (
    (facts && (COMMON_STEPS[facts.step] ?? mechanismOf(facts)?.steps[facts.step])) ?? COMMON_STEPS.unreadable
  );
}
