import { expect, test } from 'vitest';
import { response } from '../../main/testing/messages.ts';
import { scanFrame } from './scan.ts';
import { findLayout } from './schemas.ts';
import { TopicNames } from './subjects.ts';
import { TopicSet } from './topic-set.ts';

const ID = 'AQIDBAUGBwgJCgsMDQ4PEA';

test.each([
  ['audit', 7, { Name: 'audit' }, true],
  ['audit', 12, { Name: 'orders' }, false],
  ['prüfung', 12, { Name: 'prüfung' }, true],
  ['audit', 13, { TopicId: ID }, true],
  ['orders', 13, { TopicId: ID }, false],
])('whether %s is in a Produce v%i response about %o', (name, version, topic, expected) => {
  const [topics, known] = [new TopicSet(), new TopicNames()];
  topics.add(name);
  known.learn({ Topics: [{ TopicId: ID, Name: 'audit' }] });
  const bytes = response('Produce', version, { Responses: [{ ...topic, PartitionResponses: [{}] }] });
  const layout = findLayout(0, version, 'response');
  expect(topics.isIn(bytes, layout, known)).toBe(expected);
  if (expected) expect(topics.mayBeIn(scanFrame(bytes, layout).topicBits)).toBe(true);
});
