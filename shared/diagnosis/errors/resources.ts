// What each error code in a response is about, and what a response shows to be working.
import type { Decoded } from '../../capture/decode.ts';
import { API } from '../../protocol/api-keys.ts';
import { errorName, refusesMember } from '../../protocol/error-codes.ts';
import type { FoundError } from '../../protocol/errors.ts';
import { findSubjects, type Subjects, type TopicNames } from '../../protocol/subjects.ts';
import { asNumber, asText, type Struct } from '../../protocol/value.ts';
import { walkStructs } from '../../protocol/walk.ts';

export interface Resource {
  /** `other` is whatever else a request names, such as a config resource. Its name may be empty. */
  kind: 'topic' | 'group' | 'transactional id' | 'other';
  name: string;
  /** `WHOLE` unless it is one partition of a topic. */
  partition: number;
}

export const WHOLE = -1;

export function subjectsOf(decoded: Decoded | undefined, topics: TopicNames): Subjects {
  return decoded?.layout
    ? findSubjects(decoded.body, decoded.layout.body, topics)
    : { topics: [], groups: [], transactions: [] };
}

function partitionOf(struct: Struct): number {
  return asNumber(struct.PartitionIndex ?? struct.Index ?? struct.Partition) ?? WHOLE;
}

/** `asked` is what the request named, and `answered` the topics that the response names. */
export function resourceOf(
  { code, within }: FoundError,
  apiKey: number,
  asked: Subjects,
  answered: ReadonlySet<string>,
  topics: TopicNames,
): Resource {
  const topic = within.map((struct) => topics.of(struct)).find((name) => name && answered.has(name));
  const [transaction] = apiKey === API.Produce || refusesMember(code) ? [] : asked.transactions;
  const [group] = asked.groups;
  // A coordinator repeats its own error on every partition of a commit.
  const coordinated = (group ?? transaction) !== undefined && !errorName(code).includes('TOPIC');
  if (topic && !coordinated) return { kind: 'topic', name: topic, partition: partitionOf(within[0] ?? {}) };
  const [own] = within.flatMap((struct) => asText(struct.GroupId ?? struct.Key) ?? []);
  if (transaction !== undefined)
    return { kind: 'transactional id', name: own ?? transaction, partition: WHOLE };
  if (group !== undefined) return { kind: 'group', name: own ?? group, partition: WHOLE };
  const [name = ''] = within.flatMap((struct) => asText(struct.ResourceName) ?? []);
  return { kind: 'other', name, partition: WHOLE };
}

/** The partitions of each topic that a response reports without an error. `WHOLE` stands for the topic itself. */
export function workingPartitions({ body, layout }: Decoded, topics: TopicNames): Map<string, Set<number>> {
  const working = new Map<string, Set<number>>();
  if (!layout) return working;
  walkStructs(body, layout.body, (struct, _, ancestors) => {
    if (struct.ErrorCode !== 0) return;
    const topic = topics.of(struct) ?? ancestors.map((each) => topics.of(each)).find(Boolean);
    if (topic) working.set(topic, (working.get(topic) ?? new Set([WHOLE])).add(partitionOf(struct)));
  });
  return working;
}
