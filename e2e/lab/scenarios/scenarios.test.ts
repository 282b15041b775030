import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { exportCapture } from '../../../main/export/export.ts';
import { findingsOf, openCapture, testFolder } from '../../../main/testing/captures.ts';

const FIXTURES = new URL('../../../fixtures/scenarios/', import.meta.url);
const CUTS = 8;
const names = readdirSync(FIXTURES).flatMap((file) => file.match(/^.*(?=\.kaftap$)/) ?? []);
const rulesOf = (name) => readFileSync(new URL(`${name}.rules`, FIXTURES), 'utf8').match(/\S+/g) ?? [];
const healthy = names.filter((name) => name.startsWith('healthy-'));
const summariesOf = (capture) => findingsOf(capture).map(({ rule, summary }) => `${rule}: ${summary}`);

/** Opens the capture, or that share of its bytes. */
function open(name, share = 1) {
  const path = join(testFolder(), `${share}.kaftap`);
  const bytes = gunzipSync(readFileSync(new URL(`${name}.kaftap`, FIXTURES)));
  writeFileSync(path, bytes.subarray(0, bytes.length * share));
  return openCapture(path);
}

test.each(names)('%s gives its rules and no other', async (name) => {
  const capture = await open(name);
  const rules = new Set(findingsOf(capture).map(({ rule }) => rule));
  expect(rules, summariesOf(capture).join('\n')).toEqual(new Set(rulesOf(name)));
});

// A user who watches live sees each of these states.
test.each(healthy)('%s gives no finding when cut short', async (name) => {
  for (let cut = 1; cut < CUTS; cut++)
    expect(summariesOf(await open(name, cut / CUTS)), `${cut}/${CUTS}`).toEqual([]);
});

test.each(healthy)('%s gives no finding once anonymized', async (name) => {
  const path = join(testFolder(), 'anonymized.kaftap');
  const options = { form: 'kaftap', part: {}, anonymize: true };
  await exportCapture(
    await open(name),
    options,
    { path, replace: false },
    { signal: new AbortController().signal },
  );
  expect(summariesOf(await openCapture(path))).toEqual([]);
});
