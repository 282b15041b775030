import { setTimeout as pause } from 'node:timers/promises';
import type { Address } from '../../shared/address.ts';
import type { CheckStage } from '../../shared/api/check.ts';
import type { Decoded } from '../../shared/capture/decode.ts';
import { findingsOn } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import type { Finding } from '../../shared/diagnosis/findings.ts';
import type { ConnectionHistory } from '../../shared/diagnosis/history.ts';
import { formatDuration } from '../../shared/format.ts';
import { phrase } from '../../shared/options/phrase.ts';
import { asText } from '../../shared/protocol/value.ts';
import type { Capture } from '../capture/capture.ts';
import type { Source } from '../capture/source.ts';
import { errorReason } from '../system-error.ts';
import type { Sasl } from './sasl.ts';
import { Session } from './session.ts';
import { failed, openingStages, type Result, refused, unanswered } from './stages.ts';
import { quoteOutput } from './tokens/source.ts';
import { answerTo, historiesFrom, listenerOf } from './wire.ts';

/** How long the proxy gets to record a close that has already happened. */
const CLOSE_POLLS = 100;
const POLL_MS = 20;
const STAGE_POLL_MS = 50;

interface ProxiedSessionOptions {
  clientId: string;
  sasl: Sasl | undefined;
  secret: string | undefined;
  timeoutMs: number;
  signal: AbortSignal;
}

/** One use of a session, as the wire shows it afterwards. */
export interface Attempt {
  /** The history of the session's newest connection. */
  history: ConnectionHistory | undefined;
  /** Why KafkaJS or the deadline ended it, if either did. */
  reason: string | undefined;
}

/** A check's sessions through one proxy. */
export class ProxiedSessions {
  readonly capture: Capture;
  readonly options: ProxiedSessionOptions;

  private readonly source: Source;
  /** Each session, with the number of connections that the capture held when it began. */
  private readonly sessions = new Map<Session, number>();

  constructor(source: Source, options: ProxiedSessionOptions) {
    this.source = source;
    this.capture = source.capture;
    this.options = options;
  }

  /** After a refused login no other is tried, as repeated failures can lock an account. */
  get refused(): boolean {
    return [...this.sessions.keys()]
      .flatMap((session) => this.histories(session))
      .some(({ logins }) => logins.some(({ tokens, accepted }) => tokens.length > 0 && !accepted));
  }

  open(address: Address = listenerOf(this.capture), sasl = this.options.sasl): Session {
    const listenTls = this.capture.setup?.options.listenTls ?? false;
    const session = new Session({ address, listenTls, clientId: this.options.clientId, sasl });
    this.sessions.set(session, this.capture.connections.size);
    return session;
  }

  /** `extraMs` is for work whose first stage is meant to take time. */
  async attempt(
    session: Session,
    work: (signal: AbortSignal) => Promise<unknown>,
    extraMs = 0,
  ): Promise<Attempt> {
    const { signal, secret } = this.options;
    signal.throwIfAborted();
    const ending = new AbortController();
    const over = AbortSignal.any([signal, ending.signal]);
    const reason = await Promise.race([work(over), this.stall(session, extraMs, over)]).then(
      () => undefined,
      (error: unknown) => quoteOutput(errorReason(error), secret),
    );
    ending.abort();
    signal.throwIfAborted();
    await this.source.settled();
    return { history: this.histories(session).at(-1), reason };
  }

  /** Why a connection did not get as far as a login, or undefined if it did. */
  openingFailure({ history, reason }: Attempt): Result | undefined {
    if (!history) return unanswered(history, reason);
    const last = this.stagesOf(history, reason).at(-1);
    // KafkaJS asks for versions on a session's first connection only.
    if (last?.state !== 'failed' || (last.stage === 'versions' && history.responses > 0)) return undefined;
    const { title, summary, summaryPhrase, details, error, undecided } = last;
    return {
      ...failed(summaryPhrase ? phrase`${title}: ${summaryPhrase}` : `${title}: ${summary}`, details),
      error,
      undecided,
    };
  }

  answer(session: Session, apiKey: number): Decoded | undefined {
    return answerTo(this.capture, this.histories(session), apiKey);
  }

  /** Why a request failed, or undefined if its response has no error. */
  requestFailure(session: Session, attempt: Attempt, apiKey: number): Result | undefined {
    const answer = this.answer(session, apiKey);
    if (!answer) return this.openingFailure(attempt) ?? unanswered(attempt.history, attempt.reason);
    const [error] = answer.errors;
    return (
      error && refused(error.code, error.within.map(({ ErrorMessage }) => asText(ErrorMessage)).find(Boolean))
    );
  }

  /** Closes every session, and gives the findings on all but those left out. */
  async finish(leftOut: readonly Session[] = []): Promise<Finding[]> {
    const sessions = [...this.sessions.keys()];
    await Promise.all(sessions.map((session) => session.close()));
    const judged = (): ConnectionHistory[] =>
      sessions.flatMap((each) => (leftOut.includes(each) ? [] : this.histories(each)));
    if (this.options.signal.aborted) return [];
    for (let polls = 0; polls < CLOSE_POLLS && judged().some(({ close }) => !close); polls++) {
      await pause(POLL_MS);
      await this.source.settled();
    }
    return findingsOn(this.capture.diagnoser, judged());
  }

  /** Rejects once one stage has taken longer than the time-out. The wire shows when the next one begins. */
  private async stall(session: Session, extraMs: number, signal: AbortSignal): Promise<never> {
    const { timeoutMs } = this.options;
    const stagesDone = (): number =>
      this.histories(session)
        .flatMap((history) => this.stagesOf(history, undefined))
        .filter(({ state }) => state !== 'failed').length;
    let reached = stagesDone();
    let deadline = performance.now() + timeoutMs + extraMs;
    while (performance.now() < deadline) {
      await pause(STAGE_POLL_MS, undefined, { signal });
      await this.source.settled();
      const done = stagesDone();
      if (done <= reached) continue;
      reached = done;
      deadline = performance.now() + timeoutMs;
    }
    throw new Error(`No answer in ${formatDuration(timeoutMs)}`);
  }

  private stagesOf(history: ConnectionHistory, reason: string | undefined): CheckStage[] {
    const tls = this.capture.setup?.options.tls ?? false;
    return openingStages(history, { tls, sasl: !!this.options.sasl, reason });
  }

  private histories(session: Session): ConnectionHistory[] {
    return historiesFrom(this.capture, this.sessions.get(session) ?? 0, session.localPorts);
  }
}
