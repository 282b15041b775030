import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { findingsOf, openCapture, testFolder } from '../../../main/testing/captures.ts';

const FIXTURES = new URL('../../../fixtures/scenarios/', import.meta.url);
const names = readdirSync(FIXTURES).flatMap((file) => file.match(/^.*(?=\.kaftap$)/) ?? []);

test.each(names)('%s gives its rules and no other', async (name) => {
  const path = join(testFolder(), 'scenario.kaftap');
  writeFileSync(path, gunzipSync(readFileSync(new URL(`${name}.kaftap`, FIXTURES))));
  const expected = readFileSync(new URL(`${name}.rules`, FIXTURES), 'utf8').match(/\S+/g) ?? [];
  const findings = findingsOf(await openCapture(path));
  const summaries = findings.map(({ summary }) => summary).join('\n');
  expect(new Set(findings.map(({ rule }) => rule)), summaries).toEqual(new Set(expected));
});
