import { expect, test } from 'vitest';
import { lanesOf } from './lanes.ts';

test('each client has one lane with all of its versions', () => {
  const used = [
    { client: 'old', version: 1 },
    { client: 'new', version: 0 },
    { client: 'new', version: 4 },
  ];
  expect(lanesOf(used)).toMatchObject([
    { title: 'new', versions: [4, 0] },
    { title: 'old', versions: [1] },
  ]);
});

test('many clients share a last lane, and no version is lost', () => {
  const lanes = lanesOf(Array.from({ length: 8 }, (_, version) => ({ client: `c${version}`, version })));
  expect(lanes).toHaveLength(6);
  expect(lanes.at(-1)).toMatchObject({ title: '3 more clients', versions: [2, 1, 0] });
});
