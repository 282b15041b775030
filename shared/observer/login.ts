import type { FrameNotes, Side } from '../capture/frame.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { findEchoes, maskedCopy, type Range, secretsAt } from '../masking/mask.ts';
import {
  type IdentifySecret,
  type Mechanism,
  type Progress,
  type TokenReading,
  unreadable,
} from '../sasl/mechanism.ts';
import { findMechanism } from '../sasl/mechanisms.ts';
import { nextPhase, type Phase, type Trigger } from './login-phases.ts';

/** No mechanism has this many steps; it bounds what an endless exchange can make us keep. */
const MAX_REMEMBERED_TOKENS = 16;
const NO_MECHANISM = 'unknown';
const VERDICTS: Partial<Record<Progress, FrameNotes['login']>> = {
  accepted: 'accepted',
  refused: 'refused',
  challenged: 'refused',
};

export interface ReadToken {
  sasl: SaslFacts;
  /** Ranges of the token to mask. */
  secrets: Range[];
  login: FrameNotes['login'];
}

/** Follows a connection's SASL exchanges, whichever way their tokens are framed. */
export class Login {
  phase: Phase = 'opening';
  /** Set once a handshake or a token was seen. */
  usesSasl = false;
  /** The current login follows an accepted one. */
  reauth = false;
  /** Tokens are due without a Kafka header. */
  raw = false;
  /** The client's secrets in this login, kept only to find them again in the broker's replies. */
  secrets: string[] = [];

  private name = NO_MECHANISM;
  private mechanism: Mechanism | undefined;
  private tokens: SaslFacts[] = [];
  private lastTokenRaw = false;
  private everAccepted = false;
  private readonly identify: IdentifySecret;

  constructor(identify: IdentifySecret) {
    this.identify = identify;
  }

  get underWay(): boolean {
    return this.phase === 'handshake' || this.exchanging;
  }

  /** Tokens are expected now. */
  get exchanging(): boolean {
    const { phase } = this;
    return phase === 'client-turn' || phase === 'broker-turn' || phase === 'challenged';
  }

  /** The client's next frame should be a PLAIN token. */
  get awaitsPassword(): boolean {
    return this.phase === 'client-turn' && this.name === 'PLAIN';
  }

  /** The broker's next frame is a bare token. */
  get awaitsRawToken(): boolean {
    return this.phase === 'broker-turn' && this.lastTokenRaw;
  }

  /** A bare token from the broker is possible, though not due: an unknown mechanism may take any turns. */
  get allowsRawToken(): boolean {
    return this.lastTokenRaw && (this.exchanging || (this.phase === 'unconfirmed' && !this.mechanism));
  }

  /** What the client sends now can only be told apart once the broker has spoken. */
  get awaitsBroker(): boolean {
    return this.phase === 'handshake' || (this.awaitsRawToken && this.mechanism !== undefined);
  }

  begin(mechanism: string | undefined, raw: boolean): void {
    this.move('handshake-sent');
    this.usesSasl = true;
    this.reauth = this.everAccepted;
    this.raw = raw;
    this.name = mechanism ?? NO_MECHANISM;
    this.mechanism = findMechanism(this.name);
    this.tokens = [];
    this.secrets = [];
    this.lastTokenRaw = false;
  }

  handshakeAccepted(): void {
    this.move('handshake-accepted');
  }

  /** Steps may be missing, so no token is read by its place in the exchange until the next handshake. */
  lose(): void {
    this.move('lost');
    this.mechanism = undefined;
    this.raw = false;
    this.lastTokenRaw = false;
  }

  /** The broker answered a handshake or a token with an error code. */
  refuse(): { sasl: SaslFacts; login: FrameNotes['login'] } {
    const login = this.phase === 'established' ? undefined : 'refused';
    this.move('refused');
    return { sasl: { mechanism: this.name, step: 'error' }, login };
  }

  /** Whether the mechanism can read this as the client's next token. */
  understands(token: Uint8Array): boolean {
    const reading = this.read(token, 'client', true, () => undefined);
    return token.length > 0 && reading.facts.step !== 'unreadable' && reading.facts.step !== 'layer-choice';
  }

  token(token: Uint8Array, from: Side, raw: boolean): ReadToken {
    const echoes = from === 'broker' ? findEchoes(token, this.secrets) : [];
    const safe = echoes.length > 0 ? maskedCopy(token, echoes) : token;
    const { facts, secrets, progress } = this.read(safe, from, raw, this.identify);
    const sasl: SaslFacts = { mechanism: this.name, ...facts };
    this.usesSasl = true;
    if (from === 'client') this.lastTokenRaw = raw;
    if (this.tokens.length < MAX_REMEMBERED_TOKENS) {
      this.tokens.push(sasl);
      if (from === 'client') this.secrets.push(...secretsAt(token, secrets));
    }
    this.move(progress === 'continues' ? `${from}-token` : progress);
    if (progress === 'accepted') this.everAccepted = true;
    const login = VERDICTS[progress];
    return { sasl, secrets: [...secrets, ...echoes].filter(([start, end]) => end > start), login };
  }

  ordinaryRequest(): void {
    this.move(!this.mechanism && this.tokens.length > 0 ? 'request-after-unknown-tokens' : 'request');
  }

  /** Returns the verdict on a login that only this response could settle. */
  ordinaryResponse(illegalState: boolean): FrameNotes['login'] {
    const confirms = this.phase === 'unconfirmed';
    this.move('answered');
    if (!confirms) return undefined;
    this.everAccepted ||= !illegalState;
    return illegalState ? 'refused' : 'accepted';
  }

  private read(token: Uint8Array, from: Side, raw: boolean, identify: IdentifySecret): TokenReading {
    return this.mechanism?.read(token, { from, raw, earlier: this.tokens, identify }) ?? unreadable(token);
  }

  private move(trigger: Trigger): void {
    this.phase = nextPhase(this.phase, trigger);
    if (this.phase === 'established') this.secrets = [];
  }
}
