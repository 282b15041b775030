// Compares two SASL tokens by the facts that were read from them. Their framing makes no difference here.

import { decodeFrame } from '../capture/decode.ts';
import { LABEL, type RecordedFrame } from '../capture/frame.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { flawText } from '../diagnosis/handshake/token-fields.ts';
import { counted } from '../format.ts';
import { findLayout } from '../protocol/schemas.ts';
import type { Struct } from '../protocol/value.ts';
import { mechanismOf, stepOf } from '../sasl/mechanisms.ts';
import type { Content, FieldComparer } from './fields.ts';
import type { DiffField } from './result.ts';

export interface SecretComparison {
  /** Each capture numbers its own secrets, so their numbers compare only within one capture. */
  oneCapture: boolean;
  bothWorked: boolean;
}

function contentOf(frame: RecordedFrame): Content {
  const { mechanism, step, secretId, secretLength, flaws, ...facts }: Partial<SaslFacts> =
    frame.notes?.sasl ?? {};
  const struct: Struct = { Extensions: {}, Reply: {} };
  for (const [name, value] of Object.entries(facts))
    if (value !== undefined) struct[name.replace(/^./, (first) => first.toUpperCase())] = value;
  const expiry = facts.claims?.exp;
  if (typeof expiry === 'number') struct.Expired = expiry * 1000 <= frame.time;
  struct.Flaws = flaws?.map(flawText);
  const { ErrorCode, ErrorMessage, SessionLifetimeMs } = decodeFrame(frame).body;
  // A raw token has no room for these, so "none" and "absent" are one.
  Object.assign(struct, {
    ErrorCode: frame.direction === 'response' ? (ErrorCode ?? 0) : undefined,
    ErrorMessage: ErrorMessage || undefined,
    SessionLifetimeMs,
  });
  // Without its handshake, a client's token is masked whole.
  const lost =
    (frame.labels & LABEL['not-kept']) !== 0 || (mechanism === 'unknown' && frame.direction === 'request');
  return { struct, layout: findLayout(frame.apiKey, 0, 'response')?.body, hidden: true, lost };
}

function compareSecrets(
  comparer: FieldComparer,
  left: SaslFacts,
  right: SaslFacts,
  context: SecretComparison,
): DiffField[] {
  const secret = stepOf(left).secret?.diff;
  if (!secret || left.step !== right.step) return [];
  const { path, changes } = secret;
  const text = ({ secretLength }: SaslFacts): string =>
    secretLength === undefined ? 'masked' : `masked, ${counted(secretLength, 'byte')}`;
  const field = { path, left: text(left), right: text(right) };
  if (changes === 'each-login') return [{ ...field, state: 'unknown', note: 'it is new for each login' }];
  const numbered = context.oneCapture && left.secretId !== undefined && right.secretId !== undefined;
  if (numbered && left.secretId === right.secretId)
    return [{ ...field, state: 'same', note: 'the same secret' }];
  if (!numbered && left.secretLength === right.secretLength) {
    const note = context.oneCapture
      ? 'these secrets cannot be compared'
      : 'secrets do not compare across captures';
    return [{ ...field, state: 'unknown', note }];
  }
  // A client renews its token. One that can be read is compared by what it says.
  const readable = left.tokenFormat !== 'opaque' && right.tokenFormat !== 'opaque';
  const state = comparer.judge(changes === 'on-renewal' && (readable || context.bothWorked));
  const values: DiffField['values'] = state === 'different' ? [field.left, field.right] : undefined;
  return [{ ...field, state, values, note: 'different secrets' }];
}

export function compareTokens(
  comparer: FieldComparer,
  left: RecordedFrame,
  right: RecordedFrame,
  context: SecretComparison,
): DiffField[] {
  const [one, other] = [left.notes?.sasl, right.notes?.sasl];
  const rules = [one, other].flatMap((facts) => (facts && mechanismOf(facts)?.diff) ?? []);
  const isExpected = (path: string): boolean =>
    path === 'SessionLifetimeMs' ||
    rules.some(
      ({ alwaysNew, circumstantial }) =>
        alwaysNew?.test(path) || (context.bothWorked && circumstantial?.test(path)),
    );
  return [
    ...comparer.compare(contentOf(left), contentOf(right), isExpected),
    ...(one && other ? compareSecrets(comparer, one, other, context) : []),
  ];
}
