import { expect, test } from 'vitest';
import { holdsPassword } from './secret-text.ts';

test.each(['alice:p@ss/1', 'alice/p@ss/1', 'alice=p@ss/1', 'alice p@ss/1', 'alice:p@ss/1@broker:9092'])(
  '%s holds the password',
  (user) => expect(holdsPassword(user, 'p@ss/1')).toBe(true),
);

test.each(['admin1', 'kafka-admin1', 'admin1@EXAMPLE.ORG'])('%s may be a real name', (user) =>
  expect(holdsPassword(user, 'admin1')).toBe(false),
);
