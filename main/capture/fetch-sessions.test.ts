import { expect, test } from 'vitest';
import { requireFilter } from '../../shared/filter/parse.ts';
import { openFile } from '../engine/opened-file.ts';
import { rowTest } from '../testing/captures.ts';
import { analysersForRows } from './fetch-sessions.ts';
import { rowAt } from './rows.ts';

async function listed(filter, analysers) {
  const source = await openFile('fixtures/cases/java-max-poll-kip848.kaftap', { changed() {}, analysers });
  await source.settled();
  const { capture } = source;
  const passes = rowTest(capture, { filter });
  const rows = Array.from({ length: capture.index.rows }, (_, row) => row).filter(passes);
  const lines = rows.map((row) => rowAt(capture, row));
  await source.close();
  return lines;
}

test.each([
  ['', ['consumption']],
  ['api != Metadata', ['consumption']],
  ['api == Metadata || size > 0', ['consumption']],
  ['api in {Metadata, Fetch} && size > 0', ['consumption']],
  ['size > 0 && api == Metadata', []],
])('the filter "%s" lists the same rows with only the analysers that it needs', async (filter, needed) => {
  expect(analysersForRows(requireFilter(filter))).toEqual(needed);
  const rows = await listed(filter, needed);
  expect(rows.length).toBeGreaterThan(0);
  expect(rows).toEqual(await listed(filter, undefined));
});

test('the rows of a Fetch session do need theirs', async () => {
  expect(await listed('api == Fetch', [])).not.toEqual(await listed('api == Fetch', undefined));
});
