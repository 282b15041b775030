import { expect, test } from 'vitest';
import { newestFirst } from './latest-findings.ts';

const on = (key, connection) => ({ key, latest: { connection } });
const leader = (...rounds) => rounds.reduce((before, round) => newestFirst(round, before), [])[0].key;

test('a failure that returns leads again', () => {
  const second = [on('password', 1), on('user', 2)];
  expect(leader([on('password', 1)], second)).toBe('user');
  expect(leader(second, [on('password', 3), on('user', 2)])).toBe('password');
  expect(leader([on('password', 3), on('user', 2)])).toBe('password');
});

test('a new failure on an old connection leads, and keeps the lead', () => {
  const both = [on('password', 5), on('acl', 1)];
  expect(leader([on('password', 5)], both, both)).toBe('acl');
});

test('of one connection, the best explanation leads', () => {
  expect(leader([on('stray character', 2), on('rejected', 2)])).toBe('stray character');
});

test('of unreachable brokers, one keeps the lead until the options change', () => {
  const down = (broker, connection, outdated) => ({
    key: broker,
    rule: 'down',
    broker,
    latest: { connection, outdated },
  });
  const first = [down('a', 1)];
  expect(leader(first, [down('a', 1), down('b', 2)])).toBe('a');
  expect(leader(first, [down('a', 1, true), down('b', 2)])).toBe('b');
  expect(leader(first, [down('a', 1), on('password', 2)])).toBe('password');
});
