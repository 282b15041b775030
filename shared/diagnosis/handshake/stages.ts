import { STAGE_NAMES, type Stage, type StageName } from '../../api/handshake.ts';
import { printable } from '../../format.ts';
import { type Claim, isError, RULES, titleOf } from '../rule.ts';
import { isEncrypted, type Story, userOf } from '../story.ts';

type State = Omit<Stage, 'name'>;

const passed = (note = ''): State => ({ state: 'passed', note });
const skipped = (note: string): State => ({ state: 'skipped', note });

/** A stage that the connection got past unseen. Only a whole capture proves that it was left out. */
function absent({ gap }: Story, note: string): State {
  return gap ? { state: 'unknown', note: 'not captured' } : skipped(note);
}

/** What the wire shows of each stage. Undefined while the connection has not got past it. */
function seenStates(story: Story): Record<StageName, State | undefined> {
  const login = story.logins.at(-1);
  const sessions = story.tls.filter(({ step }) => step === 'established' || step === 'server-hello');
  const session = sessions.find(({ leg }) => leg !== 'client') ?? sessions[0];
  const spoke = story.opening.length > 0 || story.responses > 0;
  const noLogin = !login && story.served > 0 ? absent(story, 'no SASL') : undefined;
  const noTls = spoke && story.tls.length === 0 ? skipped('plaintext') : undefined;
  const noVersions = login || story.served > 0 ? absent(story, 'not asked') : undefined;
  return {
    TCP: story.connected || spoke || story.tls.length > 0 ? passed() : undefined,
    TLS: session
      ? passed(`${session.protocol ?? ''}${session.verified === false ? ', not verified' : ''}`)
      : noTls,
    Versions: story.versions ? passed() : noVersions,
    Mechanism:
      login && (login.reply?.code === 0 || login.tokens.length > 0) ? passed(login.mechanism) : noLogin,
    Credentials: login?.accepted ? passed(userOf(story)) : noLogin,
    Authorization: story.served > 0 ? passed('nothing denied') : undefined,
  };
}

export function stagesOf(story: Story, claims: readonly Claim[]): Stage[] {
  const seen = seenStates(story);
  const errors = claims.filter(isError);
  const reached = STAGE_NAMES.find((name) => !seen[name]);
  const failures = new Map<StageName | undefined, string>();
  for (const claim of errors) {
    const [, stage] = RULES[claim.rule];
    // Past every stage, only a cap can still be Kaftap's doing.
    const name = stage ?? (failures.size === 0 ? (reached ?? 'Versions') : undefined);
    if (!failures.has(name)) failures.set(name, titleOf(claim));
  }
  const firstFailed = STAGE_NAMES.findIndex((name) => failures.has(name));
  return STAGE_NAMES.map((name, at): Stage => {
    const failure = failures.get(name);
    if (failure) return { name, state: 'failed', note: failure };
    const state = seen[name];
    // Only what was served shows that a connection got past a stage that failed later in its life.
    if (firstFailed >= 0 && at > firstFailed && story.served === 0)
      return { name, state: 'not-reached', note: '' };
    if (state) return { name, ...state, note: printable(state.note, 100) };
    if (at < firstFailed) return { name, ...absent(story, 'not asked') };
    if (isEncrypted(story)) return { name, state: 'unknown', note: 'encrypted' };
    if (story.gap) return { name, state: 'unknown', note: 'not captured' };
    return name === reached && !story.close
      ? { name, state: 'unknown', note: 'waiting' }
      : { name, state: 'not-reached', note: '' };
  });
}
