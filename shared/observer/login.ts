// Follows the SASL logins of one connection. Every transition is in this file: the rest of the observer reports
// frames to it and asks what is due. Its conclusions reach later code only through each frame's labels (`raw-sasl`,
// `reauth`) and notes (`sasl`, `login`).
import type { FrameNotes, Side } from '../capture/frame.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { MAX_LOGIN_FRAME_BYTES } from '../limits.ts';
import {
  endsLikePlainToken,
  findEchoes,
  findTokenText,
  maskedCopy,
  type Range,
  secretsAt,
} from '../masking/mask.ts';
import { API, isLoginApi } from '../protocol/api-keys.ts';
import { ERROR } from '../protocol/error-codes.ts';
import { findErrors } from '../protocol/errors.ts';
import type { Layout } from '../protocol/layout.ts';
import { readMessage, SIZE_PREFIX } from '../protocol/reader.ts';
import { headerEnd, isRequest } from '../protocol/request-head.ts';
import { isKerberosToken } from '../sasl/gssapi.ts';
import {
  type IdentifySecret,
  type Mechanism,
  type Progress,
  type TokenReading,
  unreadable,
} from '../sasl/mechanism.ts';
import { findMechanism } from '../sasl/mechanisms.ts';

type Phase =
  /** Nothing but ApiVersions has been answered yet. */
  | 'opening'
  | 'handshake'
  | 'client-turn'
  | 'broker-turn'
  /** OAUTHBEARER was refused without an error code: the client may acknowledge, retry or miss it. */
  | 'challenged'
  /** The tokens are over, and only the next response will show whether they were accepted. */
  | 'unconfirmed'
  | 'refused'
  /** The login was accepted, or the broker serves this connection without one. */
  | 'established';

type Trigger =
  | 'handshake-sent'
  | 'handshake-accepted'
  | 'client-token'
  | 'broker-token'
  | 'challenged'
  | 'accepted'
  | 'refused'
  | 'unconfirmed'
  /** An ordinary request, sent while tokens are expected. */
  | 'request'
  /** The same after tokens of an unknown mechanism, where it is the only sign that they are over. */
  | 'request-after-unknown-tokens'
  /** An ordinary response. */
  | 'answered'
  /** The source lost some bytes. */
  | 'lost';

const ENDINGS = {
  accepted: 'established',
  refused: 'refused',
  unconfirmed: 'unconfirmed',
  lost: 'opening',
} as const;

/** A trigger that a phase does not list leaves it as it is. A handshake may start a login at any time (KIP-368). */
const TRANSITIONS: Record<Phase, Partial<Record<Trigger, Phase>>> = {
  opening: { 'client-token': 'broker-turn', answered: 'established' },
  handshake: { 'handshake-accepted': 'client-turn', refused: 'refused', lost: 'opening' },
  'client-turn': {
    ...ENDINGS,
    'client-token': 'broker-turn',
    request: 'refused',
    'request-after-unknown-tokens': 'unconfirmed',
  },
  'broker-turn': {
    ...ENDINGS,
    'broker-token': 'client-turn',
    challenged: 'challenged',
    'request-after-unknown-tokens': 'unconfirmed',
  },
  challenged: { 'client-token': 'broker-turn', request: 'refused', lost: 'opening' },
  unconfirmed: { answered: 'established', refused: 'refused' },
  refused: { answered: 'established' },
  established: {},
};

function nextPhase(phase: Phase, trigger: Trigger): Phase {
  return trigger === 'handshake-sent' ? 'handshake' : (TRANSITIONS[phase][trigger] ?? phase);
}

/** After SaslHandshake v0, tokens travel without a Kafka header. Later versions use SaslAuthenticate (KIP-152). */
export function startsRawSasl(handshakeVersion: number): boolean {
  return handshakeVersion === 0;
}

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
  /** Set once a handshake or a token was seen. */
  usesSasl = false;
  /** The current login follows an accepted one. */
  reauth = false;
  /** The client's secrets in this login, kept only to find them again in the broker's replies. */
  secrets: string[] = [];
  /** The identity that the client presented last. */
  user: string | undefined;

  private phase: Phase = 'opening';
  /** Tokens are due without a Kafka header. */
  private raw = false;
  private clientHasSent = false;
  private name = NO_MECHANISM;
  private mechanism: Mechanism | undefined;
  private tokens: SaslFacts[] = [];
  private lastTokenRaw = false;
  private everAccepted = false;
  private readonly identify: IdentifySecret;

  constructor(identify: IdentifySecret) {
    this.identify = identify;
  }

  get established(): boolean {
    return this.phase === 'established';
  }

  get mechanismName(): string {
    return this.name;
  }

  /** A login is under way, and its tokens have no Kafka header. */
  get usesRawTokens(): boolean {
    return this.raw && this.underWay;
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
  private get awaitsPassword(): boolean {
    return this.phase === 'client-turn' && this.name === 'PLAIN';
  }

  /** The broker's next frame is a raw token. */
  get awaitsRawToken(): boolean {
    return this.phase === 'broker-turn' && this.lastTokenRaw;
  }

  /** A raw token from the broker is possible, though not due: an unknown mechanism may take any turns. */
  get allowsRawToken(): boolean {
    return this.lastTokenRaw && (this.exchanging || (this.phase === 'unconfirmed' && !this.mechanism));
  }

  /** What the client sends now can only be told apart once the broker has spoken. */
  get awaitsBroker(): boolean {
    return this.phase === 'handshake' || (this.awaitsRawToken && this.mechanism !== undefined);
  }

  /** Whether a login's token may have become the content of this ordinary frame, through a damaged size or API key. */
  hidesToken(from: Side, apiKey: number, frame: Uint8Array): boolean {
    const { usesSasl, phase, reauth } = this;
    if (!usesSasl && apiKey !== API.ApiVersions) return false;
    // Records, which may hold any text, are still in flight when a re-authentication begins.
    if (phase === 'established' || (reauth && phase === 'handshake') || isLoginApi(apiKey)) return false;
    if (from === 'client' && this.awaitsPassword && endsLikePlainToken(frame)) return true;
    return frame.length <= MAX_LOGIN_FRAME_BYTES && findTokenText(frame).length > 0;
  }

  /** To be called once for each frame from the client, as a Kerberos token may open a login without a handshake. */
  clientFrameIsRawToken(frame: Uint8Array): boolean {
    if (!this.clientHasSent && isKerberosToken(frame.subarray(SIZE_PREFIX))) {
      this.begin('GSSAPI', true);
      this.handshakeAccepted();
    }
    this.clientHasSent = true;
    // A client that missed a refusal, or mistook the framing, sends requests where tokens are due, and the reverse.
    if (!this.exchanging || isRequest(frame)) return false;
    return this.raw || (headerEnd(frame) < 0 && this.understands(frame.subarray(SIZE_PREFIX)));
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

  /** Reads a token as if it came next, and changes nothing. */
  peek(token: Uint8Array, from: Side, raw: boolean): TokenReading {
    return this.read(token, from, raw, () => undefined);
  }

  /** Whether the mechanism can read this as the client's next token. */
  private understands(token: Uint8Array): boolean {
    const reading = this.peek(token, 'client', true);
    return token.length > 0 && reading.facts.step !== 'unreadable' && reading.facts.step !== 'layer-choice';
  }

  token(token: Uint8Array, from: Side, raw: boolean): ReadToken {
    const echoes = from === 'broker' ? findEchoes(token, this.secrets) : [];
    const safe = echoes.length > 0 ? maskedCopy(token, echoes) : token;
    const { facts, secrets, progress } = this.read(safe, from, raw, this.identify);
    const sasl: SaslFacts = { mechanism: this.name, ...facts };
    this.usesSasl = true;
    this.user = facts.user ?? this.user;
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
    if (!this.exchanging) return;
    this.move(!this.mechanism && this.tokens.length > 0 ? 'request-after-unknown-tokens' : 'request');
  }

  /** Returns the verdict on a login that only this response could settle. */
  ordinaryResponse(frame: Uint8Array, layout: Layout): FrameNotes['login'] {
    // A broker answers ApiVersions before any login.
    if (this.phase === 'opening' && layout.apiKey === API.ApiVersions) return undefined;
    const confirms = this.phase === 'unconfirmed';
    this.move('answered');
    if (!confirms) return undefined;
    const errors = findErrors(readMessage(frame, layout).body, layout.body);
    const illegalState = errors.some(({ code }) => code === ERROR.ILLEGAL_SASL_STATE);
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
