// Secrets inside text that is made of settings: a JAAS value, a URL, or an error that quotes one.
import { toBinaryText } from '../bytes.ts';
import { MIN_ECHO_LENGTH, type Range } from './mask.ts';

/** Bounds the work of looking for each piece in an error. */
const MAX_PIECES = 256;
/** The words of JAAS itself, which an error needs in order to make sense. */
const VOCABULARY =
  /^(required|requisite|sufficient|optional|username|password|https?|(org\.apache\.kafka|com\.sun\.security)\.[\w.]+)$/;
/** A quoted string, what stands between spaces, what stands between signs, and a word as JAAS reads one. */
const PIECE_FORMS = [
  /(?<=")[^"]+(?=")/g,
  /[^\s;]+/g,
  /[^\s"';=&?@:/,\\]+/g,
  /[A-Za-z_$\x80-\xff][\w$.\x80-\xff-]*/g,
];
/** The ways in which Kafka's JaasConfig quotes a word that it did not expect, and a secret's setting with its value. */
const QUOTED_SECRETS = [
  /(?<=(?:for key|control flag) ').{1,1000}?(?=' in JAAS config)/gs,
  /(?<=(?:password|secret) ?= ?")(?:\\.|[^"\\])+/gi,
];

/** A URL may carry a secret before its host, or in its query or fragment, under any name. */
export function holdsUrlSecret(text: string): boolean {
  const scheme = text.indexOf('://');
  return scheme >= 0 && /[@?#]/.test(text.slice(scheme));
}

/** The parts of a secret value that an error might quote alone. A short part is looked for only in quotes, as it could occur by chance. */
export function piecesOf(value: string): string[] {
  const pieces = new Set(PIECE_FORMS.flatMap((form) => value.match(form)?.slice(0, MAX_PIECES) ?? []));
  return [...pieces]
    .filter((piece) => !VOCABULARY.test(piece))
    .flatMap((piece) => (piece.length >= MIN_ECHO_LENGTH ? piece : [`'${piece}'`, `"${piece}"`]));
}

/** Masks what `findQuotedSecrets` finds, in text from a capture that was stored with it readable. */
export function withoutQuotedSecrets(text: string): string {
  return QUOTED_SECRETS.reduce(
    (rest, pattern) => rest.replace(pattern, (secret) => '*'.repeat(secret.length)),
    text,
  );
}

/** Where an error's text quotes part of a JAAS value, whether or not the capture holds that value. */
export function findQuotedSecrets(message: Uint8Array): Range[] {
  const text = toBinaryText(message);
  return QUOTED_SECRETS.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(({ index, 0: secret }): Range => [index, index + secret.length]),
  );
}
