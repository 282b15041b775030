import { expect, test } from 'vitest';
import { findingsOf, recordedCapture } from '../../../main/testing/captures.ts';
import { loadRecording, replay } from '../../../main/testing/recordings.ts';

const { steps } = loadRecording('kafka-python-2-0-raw-session-expired');

test.for([
  ['once', [[0, 1]], 'warning'],
  [
    'one after another at the same age',
    [
      [0, 1],
      [5000, 1],
    ],
    'error',
  ],
  [
    'at different ages',
    [
      [0, 1],
      [5000, 4],
    ],
    'warning',
  ],
  [
    'all at once',
    [
      [0, 1],
      [10, 1],
    ],
    'warning',
  ],
])('sessions of unknown lifetime that are dropped %s', async ([, sessions, severity]) => {
  const capture = await recordedCapture((recorder) => {
    for (const [at, [start, stretch]] of sessions.entries()) {
      const stretched = steps.map((step) => ({ ...step, ms: step.ms * stretch }));
      replay({ steps: stretched }, recorder, { connection: at + 1, start });
    }
  });
  expect(findingsOf(capture)).toMatchObject([{ rule: 'session-expired', severity }]);
});
