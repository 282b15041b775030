// Carries out the rules on one connection, as two frame hooks. The fate of an exchange is settled when its request
// comes. A broker serves one request of a connection at a time, so whatever Kaftap does in its place waits until
// the earlier responses have gone out.
import { copyOf, toUtf8 } from '../bytes.ts';
import { type Fault, faultName } from '../capture/fault.ts';
import { LABEL } from '../capture/frame.ts';
import { API, isLoginApi } from '../protocol/api-keys.ts';
import { ERROR } from '../protocol/error-codes.ts';
import { readMessage, SIZE_PREFIX } from '../protocol/reader.ts';
import { findLayout } from '../protocol/schemas.ts';
import { TopicNames } from '../protocol/subjects.ts';
import { asBytes, asText, type Struct } from '../protocol/value.ts';
import { writeMessage } from '../protocol/writer.ts';
import {
  type FrameHead,
  type FrameHook,
  type Outcome,
  PASS,
  RAW_TOKEN,
  type RelayState,
} from '../relay/frame-hook.ts';
import {
  type Amendment,
  type Inquiry,
  inquireBrokers,
  inquireMechanisms,
  throttledFetch,
} from './amendments.ts';
import { errorFor, responseFrame, tokenFrame } from './error-answer.ts';
import { overwriteNumber } from './overwrite-number.ts';
import { OAUTH_CHALLENGE, provesIdentity, REFUSAL_DELAY_MS, refusalText } from './refusal.ts';
import { type ReadRequest, RequestReader } from './request-reader.ts';
import type { ActiveRule, FaultRules } from './rule-set.ts';

export interface InjectorOptions {
  rules: FaultRules;
  /** Each name that the connection's broker goes by in a filter. */
  broker(): readonly string[];
  /** Resolves once a new connection to the broker has taken the old one's place. */
  replaceBroker(): Promise<void>;
  now(): number;
  after(ms: number, action: () => void): void;
}

/** The waits of one request, and then what becomes of it. */
type Steps = Generator<Outcome, Outcome, undefined>;

/** What is to become of a response. */
interface Plan {
  fault: Fault;
  amend?: Amendment;
  waited?: boolean;
}

function reasonOf(fault: Fault): string {
  return `the injected fault ${faultName(fault)}`;
}

function withheld(fault: Fault): Fault {
  return { ...fault, withheld: true };
}

function close(fault: Fault): Outcome {
  return { kind: 'close', how: 'fin', reason: reasonOf(fault), fault: withheld(fault) };
}

function answer(fault: Fault, bytes: Uint8Array, closes: boolean): Outcome {
  return { kind: 'answer', bytes, fault: withheld(fault), closing: closes ? reasonOf(fault) : undefined };
}

function bodyOf(frame: Uint8Array, { apiKey, version }: FrameHead): Struct {
  const layout = findLayout(apiKey, version, 'response');
  return layout ? readMessage(frame, layout).body : {};
}

function* untilIdle(state: RelayState): Generator<Outcome, void, undefined> {
  if (!state.idle) yield { kind: 'wait', until: (resume) => state.whenIdle(resume) };
}

function* inTurn(state: RelayState, outcome: Outcome): Steps {
  yield* untilIdle(state);
  return outcome;
}

function* atOnce(outcome: Outcome): Steps {
  yield* [];
  return outcome;
}

export class Injector {
  private readonly options: InjectorOptions;
  private readonly reader: RequestReader;
  /** Those of the request that is waiting. */
  private steps: Steps | undefined;
  /** By correlation id. */
  private readonly plans = new Map<number, Plan>();
  /** A throttled connection is not read until its time is up (KIP-219). That time starts with the response. */
  private mute: { fault: Fault; until: number } | undefined;
  /** The last Fetch was throttled, and left its records for the next. A broker's quota has recovered by then. */
  private owesRecords = false;
  private session: { rule: ActiveRule; expiresAt: number } | undefined;
  /** An OAUTHBEARER token has had the first step of its refusal. */
  private challenged: Fault | undefined;

  constructor(options: InjectorOptions) {
    this.options = options;
    this.reader = new RequestReader(options.rules.topics, options.broker);
  }

  /** They go after the rewriters, so that a response has its final addresses. */
  frameHooks(): FrameHook[] {
    const { rules } = this.options;
    const teaches = ({ apiKey, version }: FrameHead): boolean =>
      rules.anyOn && TopicNames.teaches(apiKey, version);
    return [
      {
        direction: 'request',
        takesRawTokens: true,
        wants: (head) => this.wantsRequest(head),
        handle: (frame, head, state) => {
          this.steps ??= this.serve(frame, head, state);
          const { done, value } = this.steps.next();
          if (done) this.steps = undefined;
          return value;
        },
      },
      {
        direction: 'response',
        takesRawTokens: true,
        wants: (head) =>
          this.plans.has(head.correlationId) ||
          teaches(head) ||
          (head.apiKey === API.SaslAuthenticate && rules.concern(head.apiKey)),
        handle: (frame, head, state) => {
          if (teaches(head)) rules.topics.learn(bodyOf(frame, head));
          return this.respond(frame, head, state);
        },
      },
    ];
  }

  private wantsRequest({ apiKey }: FrameHead): boolean {
    const { rules } = this.options;
    if (this.steps || this.mute || this.challenged || rules.concern(apiKey)) return true;
    if (this.owesRecords && apiKey === API.Fetch) return true;
    if (this.session && (apiKey === API.SaslHandshake || this.hasExpired())) return true;
    return !this.session?.rule.on && rules.concern(API.SaslAuthenticate);
  }

  private hasExpired(): boolean {
    const { session } = this;
    return !!session?.rule.on && this.options.now() > session.expiresAt;
  }

  private sleep(ms: number, fault?: Fault): Outcome {
    return { kind: 'wait', until: (resume) => this.options.after(ms, resume), fault };
  }

  /** `lent` is valid only until the first wait. */
  private *serve(lent: Uint8Array, head: FrameHead, state: RelayState): Steps {
    const { mute, options } = this;
    const request = this.reader.read(mute ? copyOf(lent) : lent, head, state);
    let passed = PASS;
    if (mute) {
      yield* untilIdle(state);
      this.mute = undefined;
      const left = mute.until - options.now();
      if (left > 0) {
        yield this.sleep(left);
        passed = { kind: 'pass', fault: mute.fault };
      }
    }
    const { session, challenged } = this;
    const { login } = state;
    this.challenged = undefined;
    if (challenged && request.step !== 'bearer-token') return yield* this.refuse(challenged, request, state);
    if (session && head.apiKey === API.SaslHandshake)
      return yield* this.reauthenticate(session.rule.fault, state);
    if (session && this.hasExpired()) return yield* inTurn(state, close(session.rule.fault));
    // A session that is older than its rule has had no announcement, as with a client from before KIP-368.
    if (!session?.rule.on && login.usesSasl && login.established && !isLoginApi(head.apiKey))
      this.startSession(head.version, state);
    const owed = this.owesRecords && head.apiKey === API.Fetch;
    if (owed) this.owesRecords = false;
    const steps = options.rules.hit(request.facts, (fault, rule) =>
      owed && fault.action === 'throttle' ? undefined : this.prepare(fault, rule, request, state),
    );
    return steps ? yield* steps : passed;
  }

  /** Undefined if the fault cannot be done to this request. */
  private prepare(
    fault: Fault,
    rule: ActiveRule,
    request: ReadRequest,
    state: RelayState,
  ): Steps | undefined {
    const { head, body, step } = request;
    const unanswered = head.apiKey === API.Produce && body?.Acks === 0;
    switch (fault.action) {
      case 'disconnect':
        return inTurn(state, close(fault));
      case 'lose-reply':
        return unanswered ? undefined : this.plan(head, { fault });
      case 'delay':
      case 'throttle':
        if (fault.action === 'throttle' || unanswered)
          this.mute = { fault, until: this.options.now() + (fault.ms ?? 0) };
        if (fault.action === 'throttle' && head.apiKey === API.Fetch && body) {
          this.owesRecords = true;
          return this.plan(head, { fault, amend: throttledFetch(body, fault.ms ?? 0) });
        }
        return unanswered ? atOnce({ kind: 'pass', fault }) : this.plan(head, { fault });
      case 'error': {
        const errors = errorFor(request, fault.code ?? 0, rule.passes, this.options.rules.topics);
        if (!errors) return undefined;
        // Closing is a broker's only way to refuse a write with acks=0.
        if (unanswered) return inTurn(state, close(fault));
        if (head.apiKey === API.Metadata && !errors.ErrorCode)
          return this.inquire(fault, request, inquireBrokers(errors));
        if (fault.code === ERROR.UNSUPPORTED_SASL_MECHANISM)
          return this.inquire(fault, request, inquireMechanisms(errors, asText(body?.Mechanism)));
        return inTurn(state, answer(fault, responseFrame(head, errors), false));
      }
      case 'refuse-login':
        return step && provesIdentity(step) ? this.refuse(fault, request, state) : undefined;
      case 'expire-session':
        return undefined;
    }
  }

  private plan(head: FrameHead, plan: Plan, outcome: Outcome = { kind: 'pass', fault: plan.fault }): Steps {
    this.plans.set(head.correlationId, plan);
    return atOnce(outcome);
  }

  private inquire(
    fault: Fault,
    { head, facts }: ReadRequest,
    { request, amend }: Inquiry,
  ): Steps | undefined {
    const layout = findLayout(head.apiKey, head.version, 'request');
    if (!layout) return undefined;
    const header = {
      RequestApiKey: head.apiKey,
      RequestApiVersion: head.version,
      CorrelationId: head.correlationId,
      ClientId: facts.client,
    };
    const bytes = writeMessage({ header, body: request }, layout);
    return this.plan(
      head,
      { fault, amend },
      { kind: 'replace', bytes, labels: LABEL.injected, changes: [], fault: withheld(fault) },
    );
  }

  private *refuse(fault: Fault, request: ReadRequest, state: RelayState): Steps {
    const { head, step } = request;
    const { mechanismName, reauth } = state.login;
    // A client that missed the challenge goes on with an ordinary request.
    const stray = step
      ? undefined
      : errorFor(request, ERROR.ILLEGAL_SASL_STATE, () => true, this.options.rules.topics);
    yield* untilIdle(state);
    if (step === 'bearer-token') {
      this.challenged = fault;
      return answer(fault, tokenFrame(head, toUtf8(OAUTH_CHALLENGE)), false);
    }
    yield this.sleep(REFUSAL_DELAY_MS);
    // Raw SASL has no place for an error.
    if (head === RAW_TOKEN) return close(fault);
    const refusal = {
      ErrorCode: ERROR.SASL_AUTHENTICATION_FAILED,
      ErrorMessage: refusalText(mechanismName, reauth),
    };
    return answer(fault, responseFrame(head, step ? refusal : (stray ?? {})), true);
  }

  /** The broker knows of no expiry, and would refuse a second login on its connection. */
  private *reauthenticate(fault: Fault, state: RelayState): Steps {
    this.session = undefined;
    yield* untilIdle(state);
    yield { kind: 'wait', until: (resume) => void this.options.replaceBroker().then(resume) };
    return { kind: 'pass', fault };
  }

  private startSession(version: number, { login }: RelayState): Fault | undefined {
    const { rules, now } = this.options;
    return rules.hit(this.reader.loginFacts(version, login.user), (fault, rule) => {
      if (fault.action !== 'expire-session') return undefined;
      this.session = { rule, expiresAt: now() + (fault.ms ?? 0) };
      return fault;
    });
  }

  private respond(frame: Uint8Array, head: FrameHead, state: RelayState): Outcome {
    const plan = this.plans.get(head.correlationId);
    if (plan?.fault.action === 'delay' && !plan.waited) {
      plan.waited = true;
      return this.sleep(plan.fault.ms ?? 0, plan.fault);
    }
    this.plans.delete(head.correlationId);
    if (plan?.fault.action === 'lose-reply') return close(plan.fault);
    const announced = head.apiKey === API.SaslAuthenticate ? this.announce(frame, head, state) : undefined;
    if (announced || !plan) return announced ?? PASS;
    const { fault, amend } = plan;
    if (fault.action === 'delay') return { kind: 'pass', fault };
    const bytes = amend && responseFrame(head, amend(bodyOf(frame, head)));
    if (bytes && fault.action === 'error')
      return answer(fault, bytes, fault.code === ERROR.UNSUPPORTED_SASL_MECHANISM);
    const ms = fault.ms ?? 0;
    if (this.mute) this.mute.until = this.options.now() + ms;
    if (bytes) return { kind: 'answer', bytes, fault };
    return overwriteNumber(frame, head, 'ThrottleTimeMs', (own) => Math.max(own, ms), fault);
  }

  /** Starts a session with the token that ends a login. A shorter lifetime of the broker's own stands. */
  private announce(frame: Uint8Array, head: FrameHead, state: RelayState): Outcome | undefined {
    const raw = head === RAW_TOKEN;
    const body = raw ? { ErrorCode: 0, AuthBytes: frame.subarray(SIZE_PREFIX) } : bodyOf(frame, head);
    const token = body.ErrorCode === 0 && asBytes(body.AuthBytes);
    if (!token || state.login.peek(token, 'broker', raw).progress !== 'accepted') return undefined;
    const fault = this.startSession(head.version, state);
    const ms = fault?.ms ?? 0;
    return (
      fault && overwriteNumber(frame, head, 'SessionLifetimeMs', (own) => Math.min(own || ms, ms), fault)
    );
  }
}
