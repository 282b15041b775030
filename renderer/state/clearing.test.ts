import { expect, test } from 'vitest';
import { clientsSince, findingsSince } from './clearing.ts';

const clearing = {
  rows: 90,
  lastConnection: 5,
  openConnections: [2],
  findings: new Map([
    ['password', 2],
    ['acl', 1],
  ]),
};
const keys = (...findings) => findingsSince(clearing, findings).map(({ key }) => key);

test('a cleared finding stays hidden until it happens again', () => {
  expect(keys({ key: 'password', connectionCount: 2, connections: [3, 4] })).toEqual([]);
  expect(keys({ key: 'password', connectionCount: 3, connections: [3, 4] })).toEqual(['password']);
});

test('a new finding shows, and so does one on a connection that was still open', () => {
  const fresh = { key: 'expired', connectionCount: 1, connections: [1] };
  expect(keys(fresh, { key: 'acl', connectionCount: 1, connections: [2] })).toEqual(['expired', 'acl']);
});

test('clients keep only connections that were open or came later, folded ones included', () => {
  const item = (id, alikeIds = []) => ({ id, alikeIds });
  const groups = [
    { key: 'gone', connections: [item(1)] },
    { key: 'busy', connections: [item(2), item(3, [4, 7]), item(5), item(6)] },
  ];
  expect(clientsSince(clearing, groups)).toEqual([
    { key: 'busy', connections: [item(2), item(3, [4, 7]), item(6)] },
  ]);
});
