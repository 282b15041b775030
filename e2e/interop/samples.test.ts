import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { generateSamples, SAMPLES_FILE } from '../lab/oracle/samples.ts';

test('the stored message samples are what Kafka’s classes write today', async () => {
  const stored = gunzipSync(readFileSync(SAMPLES_FILE)).toString();
  expect((await generateSamples()) === stored, 'run `npm run samples`').toBe(true);
});
