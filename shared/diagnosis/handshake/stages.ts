import { printable } from '../../format.ts';
import { STAGE_NAMES, type StageName } from '../findings.ts';
import { type ConnectionHistory, isEncrypted, userOf } from '../history.ts';
import { isError, RULES, type RuleFinding, titleOf } from '../rule.ts';
import type { Stage } from './diagram.ts';

type State = Omit<Stage, 'name'>;

const passed = (note = ''): State => ({ state: 'passed', note });
const skipped = (note: string): State => ({ state: 'skipped', note });

/** The state of a stage that the capture does not show: skipped if no traffic is missing, and otherwise unknown. */
function absent({ gap }: ConnectionHistory, note: string): State {
  return gap ? { state: 'unknown', note: 'not captured' } : skipped(note);
}

/** What the wire shows of each stage. Undefined while the connection has not got past it. */
function seenStates(history: ConnectionHistory): Record<StageName, State | undefined> {
  const login = history.logins.at(-1);
  const sessions = history.tls.filter(({ step }) => step === 'established' || step === 'server-hello');
  const session = sessions.find(({ leg }) => leg !== 'client') ?? sessions[0];
  const spoke = history.opening.length > 0 || history.responses > 0;
  const noLogin = !login && history.served > 0 ? absent(history, 'no SASL') : undefined;
  const noTls = spoke && history.tls.length === 0 ? skipped('plaintext') : undefined;
  const noVersions = login || history.served > 0 ? absent(history, 'not asked') : undefined;
  return {
    TCP: history.connected || spoke || history.tls.length > 0 ? passed() : undefined,
    TLS: session
      ? passed(`${session.protocol ?? ''}${session.verified === false ? ', not verified' : ''}`)
      : noTls,
    Versions: history.versions ? passed() : noVersions,
    Mechanism:
      login && (login.reply?.code === 0 || login.tokens.length > 0) ? passed(login.mechanism) : noLogin,
    Credentials: login?.accepted ? passed(userOf(history)) : noLogin,
    Authorization: history.served > 0 ? passed('nothing denied') : undefined,
  };
}

export function stagesOf(history: ConnectionHistory, findings: readonly RuleFinding[]): Stage[] {
  const seen = seenStates(history);
  // A finding about a group, topic or producer is about what came after the last stage.
  const errors = findings.filter(
    (finding) => isError(finding) && !(finding.subject && !RULES[finding.rule][1]),
  );
  const reached = STAGE_NAMES.find((name) => !seen[name]);
  const failures = new Map<StageName | undefined, string>();
  for (const finding of errors) {
    const [, stage] = RULES[finding.rule];
    // Once every stage is passed, Kaftap can only have interfered through a version cap.
    const name = stage ?? (failures.size === 0 ? (reached ?? 'Versions') : undefined);
    if (!failures.has(name)) failures.set(name, titleOf(finding));
  }
  if (history.injected?.withheld && history.close && reached !== 'Authorization' && failures.size === 0)
    failures.set(reached, 'Injected fault');
  const firstFailed = STAGE_NAMES.findIndex((name) => failures.has(name));
  return STAGE_NAMES.map((name, at): Stage => {
    const failure = failures.get(name);
    if (failure) return { name, state: 'failed', note: failure };
    const state = seen[name];
    // A stage may fail late, as when a session expires. Later stages count as passed only if requests were served.
    if (firstFailed >= 0 && at > firstFailed && history.served === 0)
      return { name, state: 'not-reached', note: '' };
    if (state) return { name, ...state, note: printable(state.note, 100) };
    if (at < firstFailed) return { name, ...absent(history, 'not asked') };
    if (isEncrypted(history)) return { name, state: 'unknown', note: 'encrypted' };
    if (history.gap) return { name, state: 'unknown', note: 'not captured' };
    return name === reached && !history.close
      ? { name, state: 'unknown', note: 'waiting' }
      : { name, state: 'not-reached', note: '' };
  });
}
