import { expect, test } from 'vitest';
import { recordSearchFor } from './record-search.ts';

test.each([
  ['order-17', 'key ~ "order-17" || value ~ "order-17"'],
  ['"not paid"', 'key ~ "not paid" || value ~ "not paid"'],
  ['"error"', 'key ~ "error" || value ~ "error"'],
  ['error', undefined],
  ['header.trace', undefined],
  ['body.Topics', undefined],
  ['topic == orders', undefined],
  ['', undefined],
])('the search of records for %j', (filter, search) => {
  expect(recordSearchFor(filter)).toBe(search);
});
