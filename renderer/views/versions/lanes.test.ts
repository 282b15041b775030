import { expect, test } from 'vitest';
import { firstLanes, lanesOf } from './lanes.ts';

const use = (client, version) => ({ client, filter: `client == ${client}`, version });

test('each client has one lane with all of its versions, and its own filter', () => {
  expect(lanesOf([use('old', 1), use('new', 0), use('new', 4)])).toMatchObject([
    { title: 'new', filter: 'client == new', versions: [4, 0] },
    { title: 'old', filter: 'client == old', versions: [1] },
  ]);
});

test('among many clients, the capped ones show at first', () => {
  const usual = Array.from({ length: 8 }, (_, at) => use(`c${at}`, 12));
  const shown = firstLanes(lanesOf([use('capped-1', 4), ...usual, use('capped-2', 4)]));
  expect(shown.map(({ title }) => title)).toEqual(['c4', 'c5', 'c6', 'c7', 'capped-1', 'capped-2']);
});

test('no version is hidden', () => {
  const lanes = lanesOf(Array.from({ length: 8 }, (_, version) => use(`c${version}`, version)));
  expect(firstLanes(lanes)).toEqual(lanes);
});
