import { expect, test } from 'vitest';
import keys from '../client-config/generated/keys.json' with { type: 'json' };
import { JAVA } from './java.ts';
import { LIBRDKAFKA } from './librdkafka.ts';

test.for([
  ['java', JAVA],
  ['librdkafka', LIBRDKAFKA],
])('every setting that a fix names for %s is one that it has', ([name, family]) => {
  const named = [...JSON.stringify(family).matchAll(/`([a-z]+(?:\.[a-z]+)+)[`=]/g)].map(([, key]) => key);
  expect(named.length).toBeGreaterThan(20);
  expect(named.filter((key) => !keys[name].includes(key))).toEqual([]);
});
