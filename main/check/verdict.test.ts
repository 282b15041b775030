import { expect, test } from 'vitest';
import { verdictOf } from './verdict.ts';

test.each([
  ['plain-rejected', 'Look at the credentials'],
  ['no-response', 'neither accepted nor refused'],
])('a login that ends in %s', (rule, words) => {
  const report = {
    stages: [{ stage: 'credentials', state: 'failed' }],
    findings: [{ rule, severity: 'error' }],
  };
  expect(verdictOf(report, { login: { mechanism: 'PLAIN' }, files: {} })).toEqual({
    ok: false,
    summary: expect.stringContaining(words),
  });
});
