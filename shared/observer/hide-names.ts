// Masks the names in a PLAIN or SCRAM login that turned out to be passwords.

import { toUtf8 } from '../bytes.ts';
import { type Frame, LABEL } from '../capture/frame.ts';
import { knownLayout } from '../capture/frame-layout.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { MASKED_TEXT, secretsAt, shifted } from '../masking/mask.ts';
import { findToken, mask, maskQuoted, note } from '../masking/mask-frame.ts';
import { readMessage, SIZE_PREFIX, type Span, type Spans } from '../protocol/reader.ts';
import type { NameRanges } from '../sasl/mechanism.ts';
import { stepOf } from '../sasl/mechanisms.ts';
import { escapeName } from '../sasl/scram.ts';

export interface Hidden {
  /** User names that are known to be passwords. */
  names: string[];
  /** Another login shows that the user and the password changed places. */
  swapped: boolean;
}

/** Whether these are the facts of the token that names the user. */
export function isNamedLogin(facts: SaslFacts): boolean {
  return stepOf(facts).names !== undefined;
}

function bodySpans({ apiKey, version, direction, labels, bytes }: Frame): Span[] {
  const layout = labels & LABEL['raw-sasl'] ? undefined : knownLayout(apiKey, version, direction);
  const spans: Spans = { header: [], body: [] };
  if (layout) readMessage(bytes, layout, spans);
  return spans.body;
}

function nameRanges(frame: Frame, facts: SaslFacts): NameRanges {
  const { token, start } =
    frame.labels & LABEL['raw-sasl']
      ? { token: frame.bytes.subarray(SIZE_PREFIX), start: SIZE_PREFIX }
      : findToken(bodySpans(frame));
  const { authorizationId = [], user = [] } = stepOf(facts).names?.ranges(token) ?? {};
  return { authorizationId: shifted(authorizationId, start), user: shifted(user, start) };
}

/** Takes the client's first token or the broker's error, and returns a copy. */
export function hideNames(original: Frame, { names, swapped }: Hidden): Frame {
  const facts = original.notes?.sasl;
  if (!facts || names.length === 0) return original;
  const frame = { ...original };
  if (!isNamedLogin(facts)) {
    const forms = [...new Set([...names, ...names.map(escapeName)])].map(toUtf8);
    const secrets = forms.flatMap((form) => secretsAt(form, [[0, form.length]]));
    maskQuoted(frame, bodySpans(frame), secrets);
    return frame;
  }
  const ranges = nameRanges(frame, facts);
  const sasl = { ...facts, swapped: swapped || undefined };
  for (const field of ['authorizationId', 'user'] as const) {
    if (!names.includes(facts[field] ?? '')) continue;
    mask(frame, ranges[field]);
    sasl[field] = MASKED_TEXT;
  }
  if (sasl.user === MASKED_TEXT) {
    sasl.tokenId &&= MASKED_TEXT;
    sasl.flaws = [{ field: 'user', kind: 'holds-secret' }, ...(facts.flaws ?? [])];
  }
  note(frame, { sasl });
  return frame;
}
