// Where the broker cannot state a session's lifetime, only drops at a steady age tell an expiry from a lost connection.
import { MAX_CLIENT_IDS } from '../../limits.ts';
import { API } from '../../protocol/api-keys.ts';
import type { ConnectionHistory } from '../history.ts';

/** A broker closes an expired session as it reads the request. A long poll that is cut off is something else. */
const PROMPT_CLOSE_MS = 1000;
const PROMPT_FOR_LONG_POLL_MS = 100;
/** Drops sooner than this after a login are a retry loop. */
const SHORTEST_SESSION_MS = 1000;
/** An expiry shows only at the next request, so ages differ by this share. */
const AGE_TOLERANCE = 0.2;
const MAX_KEPT_DROPS = 16;

/** From an accepted login to the request that the broker closed on. */
interface Session {
  start: number;
  end: number;
}

/** Undefined unless the broker closed at once on a request, in a working session of unknown lifetime. */
export function droppedSession(history: ConnectionHistory): Session | undefined {
  const { close, gap, answeredSinceLogin } = history;
  const accepted = history.logins.at(-1)?.accepted;
  const [first] = history.unanswered;
  if (!accepted || accepted.lifetimeMs !== undefined || !first || close?.by !== 'broker') return undefined;
  const prompt =
    close.time - first.time <= (first.apiKey === API.Fetch ? PROMPT_FOR_LONG_POLL_MS : PROMPT_CLOSE_MS);
  return prompt && !gap && answeredSinceLogin > 0 ? { start: accepted.time, end: first.time } : undefined;
}

function lastedAlike(one: Session, other: Session): boolean {
  const ages = [one.end - one.start, other.end - other.start];
  return Math.min(...ages) >= Math.max(SHORTEST_SESSION_MS, Math.max(...ages) * (1 - AGE_TOLERANCE));
}

export class DroppedSessions {
  private readonly byKey = new Map<string, { recent: Session[]; steady: boolean }>();

  /** Returns whether that made the key's drops steady. */
  note(key: string, session: Session): boolean {
    if (!this.byKey.has(key) && this.byKey.size < MAX_CLIENT_IDS)
      this.byKey.set(key, { recent: [], steady: false });
    const drops = this.byKey.get(key);
    if (!drops || drops.steady) return false;
    // Sessions that overlap may have ended in one restart of the broker.
    drops.steady = drops.recent.some(
      (earlier) => earlier.end <= session.start && lastedAlike(earlier, session),
    );
    if (drops.recent.push(session) > MAX_KEPT_DROPS) drops.recent.shift();
    return drops.steady;
  }

  areSteady(key: string): boolean {
    return this.byKey.get(key)?.steady ?? false;
  }
}
