import { expect, test } from 'vitest';
import { loadSamples } from '../../main/testing/messages.ts';
import { scanFrame } from './scan.ts';
import { findLayout } from './schemas.ts';

test('reads the throttle time that Kafka wrote, in every response but ApiVersions', () => {
  const responses = loadSamples().filter(
    ({ api, direction }) => direction === 'response' && api !== 'ApiVersions',
  );
  expect(responses.filter(({ body }) => body.ThrottleTimeMs > 0).length).toBeGreaterThan(20);
  for (const { apiKey, api, version, frame, body } of responses)
    expect(
      scanFrame(Buffer.from(frame, 'hex'), findLayout(apiKey, version, 'response')).throttleMs,
      `${api} v${version}`,
    ).toBe(Math.max(0, body.ThrottleTimeMs ?? 0));
});
