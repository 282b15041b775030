// Decides whether a login was refused, and how: by an error code, an OAuth error challenge or a close without a reply.

import { formatDuration } from '../../format.ts';
import { ERROR, errorName } from '../../protocol/error-codes.ts';
import { jsonText } from '../../sasl/json-object.ts';
import { reportOnClose } from '../client-settings.ts';
import type { Certainty } from '../findings.ts';
import {
  type ConnectionHistory,
  credentialOf,
  type FramePlace,
  type LoginAttempt,
  type SeenToken,
} from '../history.ts';
import { frameIds, quoted, sentences } from '../words.ts';

/** After this long without an answer the broker counts as not responding, and a later close is no refusal. */
export const SILENCE_MS = 10_000;
const MAX_QUOTED_MESSAGE = 600;

export interface Refusal {
  login: LoginAttempt;
  /** The client's first token, and the one that was refused. */
  credential: SeenToken;
  last: SeenToken;
  /** The broker's own words, or "". */
  message: string;
  /** The highest certainty that a finding on this refusal may have. Raw SASL has no error code, so it is `likely`. */
  certainty: Certainty;
  /** How the broker refused, in a sentence or two. */
  how: string;
  frames: number[];
}

type HowRefused = Pick<Refusal, 'message' | 'certainty' | 'how'> & { replies: (FramePlace | undefined)[] };

function byReply({ tokens, error }: LoginAttempt): HowRefused | undefined {
  const inToken = tokens.findLast(({ facts }) => facts.step === 'refusal' || facts.step === 'error');
  const coded = error?.code === ERROR.ILLEGAL_SASL_STATE ? undefined : error;
  if (!inToken && !coded) return undefined;
  const said = inToken?.facts.reply && jsonText(inToken.facts.reply);
  // Kafka repeats an OAuth refusal's JSON as its error message.
  const message = coded?.message?.startsWith('{') ? coded.message : sentences(said, coded?.message);
  const what = coded ? errorName(coded.code) : 'a refusal in its token';
  return {
    message,
    certainty: 'certain',
    how: `The broker answered with ${what}${message ? `: ${quoted(message, MAX_QUOTED_MESSAGE)}` : ''}.`,
    replies: [inToken, coded],
  };
}

function byClose(history: ConnectionHistory, login: LoginAttempt): HowRefused | undefined {
  const { close } = history;
  const last = login.tokens.at(-1);
  if (close?.by !== 'broker' || last?.from !== 'client' || login.error) return undefined;
  const delay = Math.max(0, close.time - (login.stray ?? last).time);
  if (delay >= SILENCE_MS) return undefined;
  const report = reportOnClose(history);
  return {
    message: '',
    // With SaslAuthenticate, Kafka sends an error before it closes. A close without one may be a broker going down.
    certainty: last.raw ? 'likely' : 'possible',
    how: sentences(
      `The broker closed ${formatDuration(delay)} later, without a reply.`,
      last.raw && `Legacy raw SASL cannot carry an error${report ? `, so ${report}` : ''}.`,
    ),
    replies: [],
  };
}

/** Undefined unless the connection's last login was seen whole, and refused after a token. */
export function refusalOf(history: ConnectionHistory): Refusal | undefined {
  const login = history.logins.at(-1);
  const credential = credentialOf(login);
  if (!login || !credential || login.accepted || login.incomplete) return undefined;
  const refused = byReply(login) ?? byClose(history, login);
  if (!refused) return undefined;
  const sent = login.tokens.filter(
    ({ from, facts }) => from === 'client' && facts.step !== 'refusal-acknowledged',
  );
  const last = sent.at(-1) ?? credential;
  const { replies, ...said } = refused;
  return { ...said, login, credential, last, frames: frameIds(credential, last, ...replies) };
}

/** For a rule that is no more than likely even when the refusal is certain. */
export function atMostLikely({ certainty }: Refusal): Certainty {
  return certainty === 'certain' ? 'likely' : certainty;
}
