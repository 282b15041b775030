import { expect, test } from 'vitest';
import { isDismissed, renewed } from './dismissals.ts';

const on = (key, connection, more = {}) => ({
  key,
  severity: 'error',
  clients: ['billing'],
  resolved: false,
  latest: { connection },
  ...more,
});
const dismissed = [{ key: 'password' }];
const shownAfter = (dismissals, ...rounds) => {
  const left = rounds.reduce((before, round) => renewed(before, round), dismissals);
  return rounds.at(-1).flatMap((finding) => (isDismissed(finding, left) ? [] : finding.key));
};

test('a retry stays dismissed, also while another client fails', () => {
  expect(shownAfter(dismissed, [on('password', 2)], [on('password', 3)])).toEqual([]);
  const other = on('acl', 2, { clients: ['shipping'] });
  expect(shownAfter(dismissed, [other, on('password', 1)], [on('password', 3), other])).toEqual(['acl']);
});

test('the same failure shows again after a success', () => {
  const success = [on('password', 1, { resolved: true })];
  expect(shownAfter(dismissed, success, success)).toEqual([]);
  expect(shownAfter(dismissed, success, [on('password', 3)])).toEqual(['password']);
});

test('the same failure shows again after another of that client', () => {
  const second = [on('user', 2), on('password', 1)];
  expect(shownAfter(dismissed, second)).toEqual(['user']);
  expect(shownAfter(dismissed, second, [on('password', 3), on('user', 2)])).toEqual(['password', 'user']);
});

test('after a change of options, only the next failure shows', () => {
  const changed = renewed(dismissed, [on('password', 7)], true);
  expect(shownAfter(changed, [on('password', 7)])).toEqual([]);
  expect(shownAfter(changed, [on('password', 8)])).toEqual(['password']);
});
