import { expect, test } from 'vitest';
import { toUtf8 } from '../bytes.ts';
import { previewOf } from './payload.ts';

test.for([
  ['a tombstone', null, 'null'],
  ['empty bytes', Uint8Array.of(), '""'],
  ['text with a line break', toUtf8('é\n'), 'é\\n'],
  ['text cut inside a character', toUtf8('1234567é'), '1234567…'],
  ['a terminal escape', toUtf8('\x1b[2J'), '0x1b5b324a'],
  ["JSON after Confluent's prefix", Uint8Array.of(0, 0, 1, 134, 161, ...toUtf8('{}')), '[schema 100001] {}'],
  ["Avro after Confluent's prefix", Uint8Array.of(0, 0, 0, 0, 7, 2, 255), '[schema 7] 0x02ff'],
  ['a small int64', Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 9), '0x0000000000000009'],
])('previews %s', ([, bytes, preview]) => expect(previewOf(bytes, 8)).toBe(preview));
