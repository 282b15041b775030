// Findings about a client's OAuth callback, which only a hook can see. A client without a token opens no socket, so
// these findings name no connection.
import type { EventOf } from '../capture/events.ts';
import { MAX_LISTED_CLIENTS } from '../limits.ts';
import { toPhrase, withFlags } from '../options/phrase.ts';
import type { Finding } from './findings.ts';
import { type RuleFinding, titleOf } from './rule.ts';
import { plain } from './words.ts';

type CallbackEvent = EventOf<'oauth-callback'>;
type Draft = Omit<RuleFinding, 'frames'>;

/** A client that polls runs its callback within milliseconds. */
const PATIENCE_MS = 3000;
/** Further clients and faults are not followed. */
const MAX_FOLLOWED = 1000;
/** In seconds, this is the year 2001, and far more than any token lasts. */
const EARLIEST_EXPIRY = 1e9;
/** This is the year 1973 in milliseconds, and the year 5138 in seconds. */
const UNIT_BOUNDARY = 1e11;

const HOW_TO_POLL = {
  producer:
    'Call `poll(0)` after creating the producer and after each `produce()`, and `flush()` before it exits.',
  consumer: 'Call `poll()` before anything that waits for a broker, and keep calling it.',
  admin: "Call the admin client's `poll()` after creating it, and while you wait for a result.",
};

function callbackName({ runtime }: CallbackEvent): string {
  return runtime === 'node' ? '`oauthBearerProvider` or `oauthbearer_token_refresh_cb`' : '`oauth_cb`';
}

function clientOf({ kind }: CallbackEvent): string {
  return kind === 'admin' ? 'admin client' : kind;
}

function notCalled(waiting: CallbackEvent, late: boolean): Draft {
  return {
    rule: 'oauth-callback-not-called',
    severity: late ? 'warning' : 'error',
    certainty: 'certain',
    summary: `The ${clientOf(waiting)} has work waiting, but ${late ? 'ran its `oauth_cb` only seconds later' : 'has not run its `oauth_cb`'}.`,
    evidence: `The callback had not run ${PATIENCE_MS / 1000} seconds after \`${plain(waiting.detail ?? '')}()\`. This version runs it only while the program polls, and dials no broker without a token.`,
    fix: `${HOW_TO_POLL[waiting.kind]} From confluent-kafka 2.13 on, the callback runs by itself.`,
  };
}

/** What is wrong with a token's expiry, if anything. Python gives seconds, and JavaScript milliseconds. */
function expiryFault({ expiry, runtime, time }: CallbackEvent): string | undefined {
  if (expiry === undefined) return undefined;
  const inMilliseconds = runtime === 'node';
  if (expiry > 0 && expiry < EARLIEST_EXPIRY) return 'a duration in place of a time of expiry';
  if (expiry > 0 && expiry > UNIT_BOUNDARY !== inMilliseconds)
    return inMilliseconds
      ? 'an expiry in seconds'
      : 'an expiry in milliseconds, so the token is never renewed';
  return expiry * (inMilliseconds ? 1 : 1000) <= time ? 'an expiry in the past' : undefined;
}

function failed(event: CallbackEvent): Draft | undefined {
  const common = { rule: 'oauth-callback-failed', certainty: 'certain' } as const;
  const callback = `The ${clientOf(event)}'s OAuth callback`;
  const isNode = event.runtime === 'node';
  const expiry = isNode
    ? 'milliseconds since 1970, such as `Date.now() + expiresIn * 1000`'
    : 'seconds since 1970, such as `time.time() + expires_in`';
  if (event.step === 'threw') {
    return {
      ...common,
      summary: `${callback} ${event.detail ? `raised ${plain(event.detail, 300)}` : 'failed'}.`,
      evidence:
        "The client got no token from it. Kaftap leaves out the error's text, which may hold a secret.",
      fix: `Call your ${callbackName(event)} by itself to see the error, and correct its cause.`,
    };
  }
  if (event.step === 'malformed') {
    return {
      ...common,
      summary: `${callback} did not return a token and its expiry.`,
      evidence: `It returned ${plain(event.detail ?? 'something else')}.`,
      fix: `Have ${callbackName(event)} return the tuple \`(token, expiry)\`: a \`str\`, and ${expiry}.`,
    };
  }
  const fault = expiryFault(event);
  if (!fault) return undefined;
  return {
    ...common,
    summary: `${callback} gave ${fault}.`,
    evidence: `It gave ${event.expiry} at ${new Date(event.time).toISOString()}.`,
    fix: `Have ${callbackName(event)} return a fresh token, with its expiry in ${expiry}.`,
  };
}

export class OauthCallbacks {
  /** The clients that have work, and whose callback has never run. */
  private readonly waiting = new Map<string, CallbackEvent>();
  /** By client and summary. */
  private readonly faults = new Map<string, { id: string; event: CallbackEvent; draft: Draft }>();

  get isWaiting(): boolean {
    return this.waiting.size > 0;
  }

  add(event: CallbackEvent): void {
    const id = `${event.pid} ${event.client}`;
    if (event.step === 'waiting') {
      if (this.waiting.size < MAX_FOLLOWED) this.waiting.set(id, event);
      return;
    }
    const waited = this.waiting.get(id);
    this.waiting.delete(id);
    if (waited && event.time - waited.time >= PATIENCE_MS)
      this.keep(id, waited, notCalled(waited, event.step !== 'ended'));
    const draft = failed(event);
    if (draft) this.keep(id, event, draft);
    if (draft || event.step !== 'returned') return;
    for (const fault of this.faults.values()) if (fault.id === id) fault.draft.severity = 'warning';
  }

  findings(now: number): Finding[] {
    const overdue = [...this.waiting.values()]
      .filter(({ time }) => now - time >= PATIENCE_MS)
      .map((event) => ({ event, draft: notCalled(event, false) }));
    const byKey = new Map<string, Finding>();
    for (const { event, draft } of [...this.faults.values(), ...overdue]) {
      // A callback that is late and one that never comes are one finding, at different times.
      const cause = draft.rule === 'oauth-callback-failed' ? draft.summary : event.kind;
      const key = JSON.stringify([draft.rule, event.runtime, cause]);
      const known = byKey.get(key);
      const all = [...new Set([...(known?.clients ?? []), plain(event.name)])];
      const worst =
        known?.severity === 'error'
          ? known
          : {
              ...draft,
              key,
              resolved: draft.severity === 'warning',
              severity: draft.severity ?? 'error',
              title: titleOf({ ...draft, frames: [] }),
              fix: withFlags(draft.fix),
              fixPhrase: toPhrase(draft.fix),
            };
      const clients = {
        client: all[0] ?? '',
        clients: all.slice(0, MAX_LISTED_CLIENTS),
        clientCount: all.length,
      };
      byKey.set(key, { ...worst, ...clients, connections: [], connectionCount: 0, frames: [] });
    }
    return [...byKey.values()];
  }

  private keep(id: string, event: CallbackEvent, draft: Draft): void {
    const key = `${id} ${draft.summary}`;
    if (this.faults.has(key) || this.faults.size < MAX_FOLLOWED) this.faults.set(key, { id, event, draft });
  }
}
