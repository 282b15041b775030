import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { openCapture, rowTest } from '../testing/captures.ts';
import { Statistics } from './statistics.ts';

function finished(ask) {
  for (;;) {
    const answer = ask();
    if (answer.counted === 1) return answer;
  }
}

const openCase = (name) =>
  openCapture(fileURLToPath(new URL(`../../fixtures/cases/${name}.kaftap`, import.meta.url)));

test('a throttle time shows for its API, client and topic, though the response was quick', async () => {
  const statistics = new Statistics(await openCase('java-quota-throttled'));
  const { api, client } = finished(() => statistics.traffic(0)).groups;
  const { topics } = finished(() => statistics.topicTraffic(0));
  for (const line of [api.find(({ name }) => name === 'Produce'), client[0], topics[0]]) {
    expect(Math.round(line.maxThrottleMs / 1000)).toBe(6);
    expect(line.latency.max).toBeLessThan(1000);
  }
});

test.for(['java-not-enough-replicas', 'rdkafka-auto-create-ok'])(
  'each topic counts just the frames that its filter lists: %s',
  async (name) => {
    const capture = await openCase(name);
    const statistics = new Statistics(capture);
    const { topics } = finished(() => statistics.topicTraffic(0));
    const listed = (filter) =>
      Array.from({ length: capture.index.rows }, (_, row) => row).filter(rowTest(capture, { filter })).length;
    expect(topics).toHaveLength(1);
    const [{ filter, requests, errors }] = topics;
    expect([requests, errors]).toEqual([
      listed(`${filter} && direction == request`),
      listed(`${filter} && status == failed`),
    ]);
  },
);
