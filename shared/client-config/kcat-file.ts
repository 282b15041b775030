// Reads a file of librdkafka's keys as `kcat -F` does. It has no quoting and no continuation lines.

import { fromBinaryText, fromUtf8, toBinaryText } from '../bytes.ts';
import { keyName, type Problems, type Setting, trimWhere } from './settings.ts';

/** kcat reads lines into a buffer of 512 bytes. */
const MAX_LINE_BYTES = 511;
/** C's isspace. */
const SPACE = ' \t\n\v\f\r';
/** The one Java setting that kcat translates. */
const PLAIN_JAAS =
  /^org\.apache\.kafka\.common\.security\.plain\.PlainLoginModule\s*required\s*username="([^"]+)"\s*password="([^"]+)/;

function trimmed(text: string): string {
  return trimWhere(text, (character) => SPACE.includes(character));
}

function readLine(natural: string, line: number, problems: Problems): Setting[] {
  const bytes = trimmed(natural);
  if (bytes === '' || bytes.startsWith('#')) return [];
  const text = fromUtf8(fromBinaryText(bytes)).replace(/\\(?=[:=])/g, '');
  const equals = text.indexOf('=');
  if (equals < 1) {
    const why = /^\[\w+\]$/.test(text) ? 'It has no sections' : 'No line continues another';
    problems.error(
      'not-a-setting',
      { line },
      `This line is not key=value, so kcat refuses the file. ${why}.`,
    );
    return [];
  }
  const key = text.slice(0, equals);
  // librdkafka itself drops the space before a value.
  const setting = { key: trimmed(key), value: trimmed(text.slice(equals + 1)), line };
  const name = keyName(setting);
  if (setting.key !== key)
    problems.error('space-in-key', setting, `${name} has a space before =, so kcat does not know it.`);
  if (bytes.length > MAX_LINE_BYTES) {
    const message = `${name} is on a line of more than ${MAX_LINE_BYTES} bytes, which kcat cuts in two.`;
    problems.warning('line-too-long', setting, message);
  }
  const [, user, password] = (setting.key === 'sasl.jaas.config' && PLAIN_JAAS.exec(setting.value)) || [];
  if (user === undefined || password === undefined) return [setting];
  return [
    { key: 'sasl.username', value: user, line },
    { key: 'sasl.password', value: password, line },
  ];
}

export function readKcatFile(bytes: Uint8Array, problems: Problems): Setting[] {
  const text = toBinaryText(bytes);
  const oldMac = text.includes('\r') && !text.includes('\n');
  if (oldMac)
    problems.error(
      'line-ends',
      undefined,
      'Its lines end in CR alone, so kcat reads them as one. Save it with LF.',
    );
  return text.split(oldMac ? '\r' : '\n').flatMap((natural, index) => readLine(natural, index + 1, problems));
}
