// Secrets in what a program prints. Only those can be found that Kaftap knows, or whose surroundings give them away.
import { MIN_ECHO_LENGTH } from './mask.ts';

const MASK = '********';
const SECRET_NAME =
  '(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|private|secret)[._-]?key|_pass|_pwd)';
const VALUE = String.raw`\\"(?<escaped>[^"\n]+)\\"|"(?<double>(?:\\.|[^"\\\n])+)"|'(?<single>[^'\n]+)'|(?<bare>[^\s"'\\]\S*)`;
/** `password=x`, `"password": "x"` and `--password x`. After a colon, only a quoted value or a line's last word. */
const NAMED = new RegExp(
  String.raw`(?:${SECRET_NAME}\\?["']?[ \t]*(?:=>?|:(?=[ \t]*(?:\\?["']|\S+$)))[ \t]*|--[\w-]{0,40}${SECRET_NAME} +(?!-))(?:${VALUE})`,
  'gim',
);
/** What clients print in place of a secret, or for one that is not set. */
const STAND_IN = /^(null|none|undefined|true|false|\[(hidden|redacted)\]|\*+)[,;]?$/i;
const SHAPES = [
  /(?<=:\/\/[^\s:/@]{1,200}:)[^\s/]{1,500}(?=@)/g,
  /(?<=\b(?:Bearer|Basic) )[\w.~+/=-]{16,}/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^-]+/g,
];

function namedValue({ groups = {} }: RegExpExecArray): string | undefined {
  const value = groups.escaped ?? groups.double ?? groups.single ?? groups.bare;
  return value === undefined || STAND_IN.test(value) ? undefined : value;
}

/** The values in a command line or in settings that their names or shapes mark as secrets. */
export function secretsIn(text: string): string[] {
  const named = [...text.matchAll(NAMED)].flatMap((match) => namedValue(match) ?? []);
  // A quote or bracket after a bare value closes what the setting stands in.
  const trimmed = named.map((value) => value.replace(/["',;)}]{1,8}$/, ''));
  return [...named, ...trimmed, ...SHAPES.flatMap((shape) => text.match(shape) ?? [])];
}

export function secretsInEnvironment(variables: Record<string, string | undefined>): string[] {
  const secretName = new RegExp(`${SECRET_NAME}$`, 'i');
  return Object.entries(variables).flatMap(([name, value = '']) =>
    secretName.test(name) && !STAND_IN.test(value) ? value : secretsIn(value),
  );
}

/** What could be a secret by itself, to be compared with those of the capture's logins. */
export function wordsOf(text: string): string[] {
  const forms = [/\S+/g, /[^\s"'=:,;()[\]{}]+/g, /[^"'\n]+/g];
  const words = new Set(forms.flatMap((form) => text.match(form) ?? []));
  return [...words].filter((word) => word.length >= MIN_ECHO_LENGTH);
}

export function maskOutput(text: string, known: Iterable<string>): string {
  const hidden = new Uint8Array(text.length);
  for (const secret of new Set(known)) {
    if (secret.length < MIN_ECHO_LENGTH) continue;
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length))
      hidden.fill(1, at, at + secret.length);
  }
  for (const match of text.matchAll(NAMED)) {
    const value = namedValue(match);
    if (value === undefined) continue;
    const at = match.index + match[0].lastIndexOf(value);
    hidden.fill(1, at, at + value.length);
  }
  for (const { index, 0: secret } of SHAPES.flatMap((shape) => [...text.matchAll(shape)]))
    hidden.fill(1, index, index + secret.length);

  let masked = '';
  let from = 0;
  for (let start = hidden.indexOf(1); start >= 0; start = hidden.indexOf(1, from)) {
    masked += text.slice(from, start) + MASK;
    const end = hidden.indexOf(0, start);
    from = end < 0 ? text.length : end;
  }
  return masked + text.slice(from);
}
