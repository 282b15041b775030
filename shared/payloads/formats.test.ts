import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toUtf8 } from '../bytes.ts';
import { formatsFor, previewOf } from './formats.ts';
import { hex } from './hex.ts';
import { json } from './json.ts';
import { displayOf, readPayload } from './payload.ts';
import { text } from './text.ts';

test('JSON is indented as JSON.stringify would', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ maxDepth: 3 })), (value) => {
      expect(json.text(readPayload(toUtf8(JSON.stringify(value))))).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 5 },
  );
});

test('an int64 in JSON keeps its digits, also after a schema id', () => {
  const bytes = Uint8Array.of(0, 0, 0, 0, 7, ...toUtf8('{"id":9007199254740993}'));
  expect(formatsFor(readPayload(bytes))[0]).toBe(json);
  expect(json.text(readPayload(bytes))).toBe('{\n  "id": 9007199254740993\n}');
});

test('binary data opens as hex, and a direction override in text is shown and not obeyed', () => {
  expect(formatsFor(readPayload(Uint8Array.of(255, 65)))[0]).toBe(hex);
  expect(displayOf(hex, readPayload(Uint8Array.of(255, 65)))).toMatch(/^0000 {2}ff 41 +\.A$/);
  expect(displayOf(text, readPayload(toUtf8('a\n\u202eb')))).toBe('a\n\\u{202e}b');
});

test.for([
  ['a tombstone', null, 'null'],
  ['empty bytes', Uint8Array.of(), '""'],
  ['text with a line break', toUtf8('é\n'), 'é\\n'],
  ['text cut inside a character', toUtf8('1234567é'), '1234567…'],
  ['a terminal escape', toUtf8('\x1b[2J'), '0x1b5b324a'],
  ["JSON after Confluent's prefix", Uint8Array.of(0, 0, 1, 134, 161, ...toUtf8('{}')), '[schema 100001] {}'],
  ["Avro after Confluent's prefix", Uint8Array.of(0, 0, 0, 0, 7, 2, 255), '[schema 7?] 0x000000000702ff'],
  ['a small int64', Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 9), '9'],
  ['a timestamp', Uint8Array.of(0, 0, 1, 160, 196, 80, 108, 0), '17900000…'],
])('previews %s', ([, bytes, preview]) => expect(previewOf(bytes, 8)).toBe(preview));
