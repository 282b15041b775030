import { expect, test } from 'vitest';
import { OauthCallbacks } from './oauth-callbacks.ts';

const START = Date.UTC(2025, 0, 1);
const NOT_CALLED = 'oauth-callback-not-called';
const FAILED = 'oauth-callback-failed';
const good = { step: 'returned', expiry: START / 1000 + 3600 };

test.each([
  ['never runs', [[0, { step: 'waiting' }]], [[NOT_CALLED, 'error']]],
  ['is not due yet', [[9, { step: 'waiting' }]], []],
  [
    'runs at once',
    [
      [0, { step: 'waiting' }],
      [1, { step: 'called' }],
      [1, good],
    ],
    [],
  ],
  [
    'runs late',
    [
      [0, { step: 'waiting' }],
      [5, { step: 'called' }],
      [5, good],
    ],
    [[NOT_CALLED, 'warning']],
  ],
  [
    'belongs to a client that is soon dropped',
    [
      [0, { step: 'waiting' }],
      [1, { step: 'ended' }],
    ],
    [],
  ],
  ['gives an expired token', [[0, { step: 'returned', expiry: START / 1000 - 5 }]], [[FAILED, 'error']]],
  [
    'throws, then works',
    [
      [0, { step: 'threw' }],
      [5, good],
    ],
    [[FAILED, 'warning']],
  ],
  [
    'works, then throws again',
    [
      [0, { step: 'threw' }],
      [1, good],
      [5, { step: 'threw' }],
    ],
    [[FAILED, 'error']],
  ],
])('a callback that %s', (_, steps, wanted) => {
  const callbacks = new OauthCallbacks();
  const client = {
    type: 'oauth-callback',
    pid: 1,
    client: 1,
    kind: 'producer',
    runtime: 'python',
    name: 'app',
  };
  for (const [seconds, step] of steps) callbacks.add({ ...client, time: START + seconds * 1000, ...step });
  expect(callbacks.findings(START + 10_000).map(({ rule, severity }) => [rule, severity])).toEqual(wanted);
});
