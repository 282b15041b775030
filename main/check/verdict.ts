import type { CheckPlan, CheckReport, CheckStage, ConfigNotes } from '../../shared/api/check.ts';
import { listed, printable } from '../../shared/format.ts';

const ON_THE_WAY: CheckStage['stage'][] = ['tcp', 'tls', 'versions', 'mechanism', 'metadata'];

/** Follows a verdict that was reached with other settings than the file's. */
function replacedNote(config: ConfigNotes | undefined): string {
  if (!config?.replaced?.length) return '';
  const { name, replaced } = config;
  return ` The check did not use the ${listed(replaced, replaced.length)} in ${printable(name)}, which your client still uses. Correct the file, then check again.`;
}

/** The answer to "is it my credentials, or my application?" */
export function verdictOf(report: CheckReport, plan: CheckPlan): NonNullable<CheckReport['verdict']> {
  const { ok, summary } = judged(report, plan);
  const gotIn = report.stages.some(
    ({ stage, state }) => (stage === 'credentials' || stage === 'metadata') && state === 'passed',
  );
  return { ok, summary: ok || gotIn ? summary + replacedNote(plan.config) : summary };
}

function judged(
  { stages, findings }: CheckReport,
  { login, config, files }: CheckPlan,
): NonNullable<CheckReport['verdict']> {
  const failures = stages.filter(({ stage, state }) => state === 'failed' && stage !== 'config');
  const faultyFile = stages.some(({ stage, state }) => state === 'failed' && stage === 'config');
  const has = (id: CheckStage['stage']): boolean =>
    stages.some(({ stage, state }) => stage === id && state === 'passed');
  const failure = (summary: string): { ok: false; summary: string } => ({ ok: false, summary });
  const [first] = failures;

  if (first?.stage === 'token') return failure('There is no token, so no connection was made.');
  if (
    first?.stage === 'credentials' &&
    (first.undecided || findings.some(({ rule }) => rule === 'no-response'))
  )
    return failure(
      'The broker gave no final answer to the login, so the credentials are neither accepted nor refused.',
    );
  if (first?.stage === 'credentials')
    return failure(
      'The login fails with a known-good client too. Look at the credentials, not at the application.',
    );
  if (first && ON_THE_WAY.includes(first.stage) && !has('credentials'))
    return failure(`The check failed at ${first.title}${login ? ', before any credential was sent' : ''}.`);
  const works = login
    ? 'The login works'
    : files.cert && has('metadata')
      ? 'The client certificate is accepted'
      : 'The broker is reachable';
  if (first)
    return failure(
      `${works}, but the check failed at ${listed(
        failures.map(({ title }) => title),
        5,
      )}.`,
    );
  if (config?.untried && !login) return failure(`${works}, but no login was tried. ${config.untried}.`);
  if (faultyFile)
    return failure(
      `${works} as the file means it, but its own client would not get this far. Mend the file.`,
    );
  if (findings.some(({ severity }) => severity === 'error'))
    return failure(`${works}, but the traffic shows an error.`);
  const unjudged = [...new Set(config?.problems.flatMap(({ setting }) => setting ?? []))];
  if (unjudged.length > 0)
    return {
      ok: true,
      summary: `${works} for Kaftap, which cannot judge ${listed(unjudged, unjudged.length)}. Your client may still fail on that.`,
    };
  if (login && config?.replaced?.length)
    return { ok: true, summary: `${works} on every broker, but with other settings than the file's.` };
  if (login)
    return {
      ok: true,
      summary: `${works} on every broker. If your application fails with the same settings, look at the application.`,
    };
  const doubt = stages.some(({ stage, state }) => stage === 'tls' && state === 'warning')
    ? ' Its certificate was not verified.'
    : '';
  if (!has('metadata'))
    return { ok: true, summary: `${works} and wants a SASL login. No credential was sent.${doubt}` };
  return { ok: true, summary: `${works}, and no SASL login is required.${doubt}` };
}
