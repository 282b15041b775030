import { expect, test } from 'vitest';
import { jsonLine, valueJson } from './json.ts';
import { jsonPieces } from './json-pieces.ts';

test('small pieces join to the line that is printed for a small frame', () => {
  const value = {
    text: 'a😀"\u202e\n'.repeat(20_001),
    bytes: Uint8Array.from({ length: 100_000 }, (_, at) => at).subarray(3),
    items: Array.from({ length: 20_000 }, (_, at) => ({ offset: BigInt(at), key: null, nodes: [] })),
  };
  const pieces = [...jsonPieces({ absent: undefined, ...value })];
  expect(pieces.join('')).toBe(jsonLine(valueJson(value)));
  expect(pieces.filter(({ length }) => length > 64 * 1024)).toEqual([]);
  expect(JSON.parse(pieces.join('')).bytes).toMatch(/^030405/);
});
