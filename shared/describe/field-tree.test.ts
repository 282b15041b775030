import { expect, test } from 'vitest';
import { valueText } from './field-tree.ts';

test("a token's claim that looks like a version range brings no text along", () => {
  expect(valueText({ MinVersion: 3, MaxVersion: 13 })).toBe('3..13');
  expect(valueText({ MinVersion: '\x1b[2J', MaxVersion: 1 })).toBe('');
});
