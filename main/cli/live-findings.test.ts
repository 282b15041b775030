import { expect, test } from 'vitest';
import { LiveFindings } from './live-findings.ts';

const finding = (summary: string, connectionCount = 1) => ({
  key: summary,
  rule: 'no-response',
  summary,
  connectionCount,
});

test('the last JSON line of each finding is the verdict on it', () => {
  const live = new LiveFindings(true);
  const lines = [
    ...live.lines([finding('same'), finding('grown'), finding('refuted')]),
    ...live.lines([finding('same'), finding('grown', 2)]),
    ...live.lastLines([finding('same'), finding('grown', 2), finding('new')]),
  ].map((line) => JSON.parse(line));
  expect(lines.map(({ type, summary, connectionCount }) => [type, summary, connectionCount])).toEqual([
    ['finding', 'same', 1],
    ['finding', 'grown', 1],
    ['finding', 'refuted', 1],
    ['withdrawn', 'refuted', undefined],
    ['finding', 'grown', 2],
    ['finding', 'new', 1],
  ]);
});
