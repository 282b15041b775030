// What a mechanism's module must define. `mechanisms.ts` explains the terms.

import type { Side } from '../capture/frame.ts';
import type { JsonObject, SaslFacts, SaslStep } from '../capture/sasl-facts.ts';
import { MAX_LOGIN_FRAME_BYTES } from '../limits.ts';
import type { Range } from '../masking/mask.ts';

/** Gives equal secrets the same number, so that they can be compared once masked. Undefined when it cannot. */
export type IdentifySecret = (secret: Uint8Array) => number | undefined;

export interface TokenContext {
  from: Side;
  /** The token has no Kafka header. */
  raw: boolean;
  /** This login's earlier tokens, from both sides. */
  earlier: readonly SaslFacts[];
  identify: IdentifySecret;
}

/**
 * How the login stands after a token. `challenged`: the broker refused the token, but the client may send
 * another. `unconfirmed`: no more tokens follow, and only later traffic will show whether the login worked.
 */
export type Progress = 'continues' | 'challenged' | 'accepted' | 'refused' | 'unconfirmed';

/** Any mechanism may use these steps and facts. Their words, fields and scrubbing are defined once for all. */
export type CommonStep = 'accepted' | 'error' | 'unreadable';
type CommonFact =
  'user' | 'authorizationId' | 'flaws' | 'secretLength' | 'secretId' | 'swapped' | 'extensions' | 'reply';
type OwnStep = Exclude<SaslStep, CommonStep>;
export type OwnFact = Exclude<keyof SaslFacts, CommonFact | 'mechanism' | 'step'>;

export interface TokenReading<Step extends OwnStep = OwnStep, Fact extends OwnFact = OwnFact> {
  facts: { step: Step | CommonStep } & Pick<SaslFacts, Fact | CommonFact>;
  /** Ranges of the token to mask. */
  secrets: Range[];
  progress: Progress;
}

/** A fact as the window shows it. */
export interface TokenField {
  name: string;
  /** A field without a value is left out. */
  value: string | number | boolean | undefined;
  note?: string;
  tone?: 'ok' | 'error' | 'masked';
}

/** The masked secret that a step carries. */
interface StepSecret {
  /** As the token's fields name it. */
  name: string;
  /** Shown in place of how the secret compares with others in the capture. */
  note?: string;
  /** Without this, a diff leaves the secret out. */
  diff?: {
    path: string;
    /** When a working client sends another one: `never` for a password, `on-renewal` for a bearer token. */
    changes: 'never' | 'on-renewal' | 'each-login';
  };
}

export type NameRanges = Record<'authorizationId' | 'user', Range[]>;

/** For a token whose user name was typed by a person, and so may be a password in the wrong place. */
interface TypedNames {
  ranges(token: Uint8Array): NameRanges;
  /** The token's text with each name replaced by `shorten(name)`. */
  shorten(text: string, facts: SaslFacts, shorten: (name: string) => string): string;
}

export interface StepDefinition {
  title: string;
  /** What the step is for, in a sentence or two. */
  explanation: string;
  /** What the other side should send next, if anything. */
  next?: string;
  /** The frame's line in the list. */
  summary(facts: SaslFacts): string;
  /** What stands beside the title in the handshake view, where the summary would repeat the title. */
  handshakeDetail?(facts: SaslFacts): string;
  /** The same for a diff. */
  diffDetail?(facts: SaslFacts): string;
  secret?: StepSecret;
  names?: TypedNames;
  /**
   * The token for an anonymised export, written from scrubbed facts so that it still reads as this step.
   * `length` is that of the real token. Without a result, the token becomes asterisks.
   */
  standIn?(facts: SaslFacts, length: number): string | undefined;
}

/** Replaces a value with its stand-in for an anonymised export. An absent value stays absent. */
export interface FactScrubber {
  name(kind: 'user' | 'host' | 'value', name: string | undefined): string | undefined;
  members(object: JsonObject | undefined): JsonObject | undefined;
}

/** The compiler demands a definition for each `Step`, and a decision in `scrub` for each `Fact`. */
export interface MechanismDefinition<Step extends OwnStep, Fact extends OwnFact> {
  /** Matches the name in SaslHandshake. */
  name: RegExp;
  read(token: Uint8Array, context: TokenContext): TokenReading<Step, Fact>;
  steps: Record<Step, StepDefinition>;
  /** Only the step with `names` can hold a user name, so an export does not search the other tokens for one. */
  namesInOneToken?: boolean;
  /** The fields for its own facts. They follow the user's name. */
  fields(facts: SaslFacts): TokenField[];
  /** The fields inside a credential, such as a JWT's claims. They follow the secret. `time` is the frame's. */
  credentialFields?(facts: SaslFacts, time: number): TokenField[];
  /** Paths in a diff: a fact's name with a capital first letter, and then any member, as in `Claims.exp`. */
  diff: {
    /** New for each login or token, so a difference means nothing. */
    alwaysNew?: RegExp;
    /** They vary with the broker or the hour, so a difference counts only when a login failed. */
    circumstantial?: RegExp;
  };
  /** What an anonymised export keeps of each fact. Undefined leaves it out. */
  scrub(facts: SaslFacts, scrubber: FactScrubber): { [Name in Fact]: SaslFacts[Name] };
}

/** A mechanism, whichever steps and facts it has. */
export type Mechanism = Omit<MechanismDefinition<OwnStep, OwnFact>, 'steps' | 'scrub'> & {
  steps: Partial<Record<SaslStep, StepDefinition>>;
  scrub(facts: SaslFacts, scrubber: FactScrubber): Partial<SaslFacts>;
};

/** A token that does not parse is masked whole. */
export function unreadable(token: Uint8Array, progress: Progress = 'continues'): TokenReading<never, never> {
  return { facts: { step: 'unreadable' }, secrets: [[0, token.length]], progress };
}

export const ACCEPTED: TokenReading<never, never> = {
  facts: { step: 'accepted' },
  secrets: [],
  progress: 'accepted',
};

/** What stands for a secret of this length in a stand-in token. */
export function asterisks(length = 0): string {
  return '*'.repeat(Math.max(0, Math.min(length, MAX_LOGIN_FRAME_BYTES)));
}

export function hostField({ host }: SaslFacts): TokenField {
  return { name: 'Host', value: host, note: 'The host that the client believes it is talking to.' };
}
