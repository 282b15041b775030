import { expect, it } from 'vitest';
import { loadSamples, request } from '../../main/testing/messages.ts';
import { scanTopics } from './scan-topics.ts';
import { findLayout } from './schemas.ts';
import { walkStructs } from './walk.ts';

it('finds the topic names and ids that Kafka wrote, in every message', () => {
  let withTopics = 0;
  for (const { apiKey, api, version, direction, frame, body } of loadSamples()) {
    const layout = findLayout(apiKey, version, direction);
    const [names, ids] = [[], []];
    walkStructs(body, layout.body, (struct, { fields, tagged }) => {
      for (const { name, entity } of [...fields, ...tagged]) {
        if (entity === 'topicName') names.push(...[struct[name]].flat().filter(Boolean));
        if (name === 'TopicId') ids.push(struct[name]);
      }
    });
    const found = scanTopics(Buffer.from(frame, 'hex'), layout);
    expect([found.names.sort(), found.ids.sort()], `${api} v${version} ${direction}`).toEqual([
      names.sort(),
      ids.sort(),
    ]);
    if (names.length + ids.length > 0) withTopics++;
  }
  expect(withTopics).toBeGreaterThan(200);
});

it('tells apart more topics than it remembers', () => {
  const names = Array.from({ length: 5000 }, (_, index) => `topic-${index % 2500}`);
  const frame = request('Produce', 9, { TopicData: names.map((Name) => ({ Name })) });
  expect(scanTopics(frame, findLayout(0, 9, 'request')).names).toEqual(names);
});
