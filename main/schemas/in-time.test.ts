import { expect, test } from 'vitest';
import { inTime } from './in-time.ts';

test('work that never ends is refused', () => {
  expect(() =>
    inTime(1, () => {
      for (;;);
    }),
  ).toThrow('takes too long');
});
