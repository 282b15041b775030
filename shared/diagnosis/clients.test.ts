import { expect, test } from 'vitest';
import { API } from '../protocol/api-keys.ts';
import { softwareOf } from './clients.ts';
import { newHistory } from './history.ts';

test.each([
  ['billing', 'probably KafkaJS'],
  ['producer-1', 'probably Java'],
])('%s, which opens with ApiVersions v2, is %s', (clientId, software) => {
  const opening = [{ apiKey: API.ApiVersions, version: 2, correlationId: 0 }];
  expect(softwareOf({ ...newHistory(1), clientId, opening })).toBe(software);
});
