import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCapture, testFolder } from '../testing/captures.ts';
import { pcapOf, segmentsOf } from '../testing/packets.ts';
import { loadRecording } from '../testing/recordings.ts';
import { headerLine, rowLines } from './row-lines.ts';

test.each([
  [13, / 1 {2}10:00:00\./],
  [14, / 1 {2}2026-01-05 10:00:00\./],
])('rows from 10:00 and %i hours later have dates only if a day lies between', async (hours, first) => {
  const [request, ...later] = loadRecording('kafkajs-plain-ok').steps;
  const steps = [request, ...later.map((step) => ({ ...step, ms: step.ms + hours * 3_600_000 }))];
  const path = join(testFolder(), 'long.pcap');
  writeFileSync(path, pcapOf(segmentsOf({ steps })));
  const capture = await openCapture(path);
  const [line] = rowLines(capture, 0, false);
  expect(line).toMatch(first);
  expect(`${line}`.indexOf('ApiVersions')).toBe(headerLine(capture).indexOf('API'));
});
