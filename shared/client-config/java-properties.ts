// Reads a file as Kafka's tools do: java.util.Properties.load(InputStream), which takes bytes as ISO-8859-1.

import { fromUtf8, toBinaryText } from '../bytes.ts';
import { keyName, type Problems, type Setting, trimWhere } from './settings.ts';

const ESCAPES: Record<string, string> = { t: '\t', n: '\n', r: '\r', f: '\f' };
const LEADING_SPACE = /^[ \t\f]+/;
const KEY_AND_VALUE = /^((?:[^\\=: \t\f]|\\.)*)[ \t\f]*[=:]?[ \t\f]*(.*)$/s;

interface LogicalLine {
  text: string;
  line: number;
}

function continues(text: string): boolean {
  let start = text.length;
  while (text[start - 1] === '\\') start--;
  return (text.length - start) % 2 === 1;
}

function logicalLines(text: string, problems: Problems): LogicalLine[] {
  const lines: LogicalLine[] = [];
  let open: LogicalLine | undefined;
  for (const [index, natural] of text.split(/\r\n|\r|\n/).entries()) {
    const part = natural.replace(LEADING_SPACE, '');
    const at = { line: index + 1 };
    if (!open?.text && /^([#!]|$)/.test(part)) {
      open = undefined;
      continue;
    }
    if (/[ \t]$/.test(part) && continues(part.trimEnd())) {
      const message = 'A space follows the backslash, so the next line does not continue this one.';
      problems.warning('continuation-broken', at, `${message} Remove the space.`);
    }
    if (!open) {
      open = { text: '', ...at };
      lines.push(open);
    }
    open.text += continues(part) ? part.slice(0, -1) : part;
    if (!continues(part)) open = undefined;
  }
  return lines.filter((line) => line.text !== '');
}

function unescaped(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|(.))/gs, (_, code: string | undefined, character: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[character] ?? character),
  );
}

function checkSpelling(setting: Setting, written: string, problems: Problems): void {
  const escapes = written.replaceAll('\\\\', '');
  const name = keyName(setting);
  if (/\\u(?![\da-fA-F]{4})/.test(escapes)) {
    const message = `${name} has \\u without four hex digits, and Java refuses the whole file.`;
    problems.error('backslash', setting, `${message} Double the backslash.`);
  } else if (/\\[^u:=#!"' nr]/.test(escapes) || (/\.location$/.test(name) && /\\[nr]/.test(escapes))) {
    const message = `${name} has a single backslash, which Java reads as an escape.`;
    problems.warning('backslash', setting, `${message} Double it, or use / in a path.`);
  }
  if (/[\xc2-\xf4][\x80-\xbf]/.test(written)) {
    const message = `${name} has UTF-8 characters, which Kafka's tools read as ISO-8859-1 and so garble.`;
    problems.warning('non-ascii', setting, `${message} Write each as \\uXXXX.`);
  }
}

export function readJavaProperties(
  bytes: Uint8Array,
  problems: Problems,
  encoding: 'iso-8859-1' | 'utf-8' = 'iso-8859-1',
): Setting[] {
  return logicalLines(encoding === 'utf-8' ? fromUtf8(bytes) : toBinaryText(bytes), problems).map(
    ({ text, line }) => {
      const [, key = '', written = ''] = KEY_AND_VALUE.exec(text) ?? [];
      const setting = { key: unescaped(key), value: unescaped(written), line };
      checkSpelling(setting, written, problems);
      return setting;
    },
  );
}

/** String.trim(), which Kafka applies to every value: all up to U+0020, and no other space. */
export function javaTrim(value: string): string {
  return trimWhere(value, (character) => character <= ' ');
}
