// The pieces that findings are worded from.

import type { Flaw } from '../capture/sasl-facts.ts';
import { listed, printable } from '../format.ts';
import { apiName } from '../protocol/schemas.ts';
import type { FramePlace, SentFrame } from './history.ts';

/** Text from the wire, made safe for a sentence in which backticks mark code. */
export function plain(text: string, maxLength = 200): string {
  return printable(text, maxLength).replaceAll('`', '\\x60');
}

export function quoted(text: string | undefined, maxLength?: number): string {
  return `“${plain(text ?? '', maxLength)}”`;
}

export function quotedList(texts: readonly string[]): string {
  return listed(texts.map((text) => quoted(text)));
}

export function requestName({ apiKey, version }: Pick<SentFrame, 'apiKey' | 'version'>): string {
  return `${apiName(apiKey)} v${version}`;
}

/** Joins the sentences that apply. */
export function sentences(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}

export function frameIds(...marks: (Pick<FramePlace, 'id'> | undefined)[]): number[] {
  const ids = marks.flatMap((mark) => mark?.id || []);
  return [...new Set(ids)].sort((one, other) => one - other);
}

/** One word for a POSIX shell. Control characters stay visible, as in all text from the wire. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${printable(text, 1000).replaceAll("'", "'\\''")}'`;
}

/** Each follows the name of what has the flaw: "the password is empty". */
export const FLAW_WORDS: Record<Flaw['kind'], string> = {
  'leading-space': 'starts with white space',
  'trailing-space': 'ends in white space',
  'trailing-newline': 'ends in a newline',
  quoted: 'is wrapped in quotes',
  'unexpanded-variable': 'is a variable that was never expanded',
  empty: 'is empty',
  'holds-secret': 'holds what looks like a secret',
  'doubled-bearer': 'has “Bearer” twice',
  'no-bearer': 'lacks “Bearer”',
  'bad-extension-key': 'has a key with other than letters',
  'unescaped-name': 'has an unescaped “,” or “=”',
  'non-ascii-name': 'is not ASCII',
};
