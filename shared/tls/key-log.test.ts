import assert from 'node:assert/strict';
import { expect, it } from 'vitest';
import { fuzz } from '../../main/testing/fuzz.ts';
import { KeyLog } from './key-log.ts';

const RANDOM = '5a'.repeat(32);
const SECRET = Buffer.from(Array.from({ length: 48 }, (_, at) => at * 5));
const LINE = `CLIENT_RANDOM ${RANDOM} ${SECRET.toString('hex')}`;

function secretIn(...chunks) {
  const keys = new KeyLog();
  const feed = keys.add();
  for (const chunk of chunks) feed(Buffer.from(chunk));
  const secret = keys.secret('CLIENT_RANDOM', RANDOM, 48);
  return secret && Buffer.from(secret);
}

it.each([
  ['no line end', LINE],
  ['CRLF, a byte order mark and comments', `\ufeff# TLS secrets log file\r\n\r\n${LINE}\r\n`],
  ['UTF-16', Buffer.from(`\ufeff${LINE}\r\n`, 'utf16le')],
  ['upper case', LINE.toUpperCase()],
  [
    "other programs' lines",
    `RSA 0011 2233\nstarting…\nEXPORTER_SECRET ${RANDOM} ${RANDOM}\n12:00 INFO ${LINE}\n`,
  ],
  ['a cut last line', `${LINE}\nCLIENT_RANDOM ${RANDOM} 0011`],
  ['a line that was cut, and then written on', `SERVER_TRAFFIC_SECRET_0 5a5${LINE}\n`],
])('reads a key log with %s, however it is split', (_, text) => {
  for (let at = 0; at <= text.length; at++)
    expect(secretIn(text.slice(0, at), text.slice(at))).toEqual(SECRET);
});

it('takes a secret that is cut short for a missing one', () => {
  for (let at = 0; at < LINE.length; at++) expect(secretIn(LINE.slice(0, at))).toBeUndefined();
});

fuzz('finds a sound line among damaged ones', (random) => {
  const other = Buffer.from(`${LINE.replace(RANDOM, 'c3'.repeat(32))}\n`.repeat(3));
  const text = Buffer.concat([random.mutate(other), Buffer.from(`\n${LINE}\n`), random.mutate(other)]);
  assert.deepEqual(secretIn(...random.split(text)), SECRET);
});
