import { asList, asNumber, asStructs, asText, type Struct } from '../protocol/value.ts';

const FIRST_WITH_TOPIC_IDS = 13;

function keyOf(topic: Struct): string {
  return asText(topic.TopicId) ?? asText(topic.Topic) ?? '';
}

/** The partitions that one connection fetches. An incremental Fetch names only those that changed (KIP-227). */
export class FetchSession {
  private readonly topics = new Map<string, Set<number | undefined>>();

  /** Returns the request as if it named all its partitions, as far as they have been seen. */
  complete(request: Struct, version: number): Struct {
    const { topics } = this;
    if ((asNumber(request.SessionEpoch) ?? 0) <= 0) topics.clear();
    for (const topic of asStructs(request.Topics)) {
      const partitions = topics.get(keyOf(topic)) ?? new Set();
      for (const { Partition } of asStructs(topic.Partitions)) partitions.add(asNumber(Partition));
      topics.set(keyOf(topic), partitions);
    }
    for (const topic of asStructs(request.ForgottenTopicsData)) {
      const partitions = topics.get(keyOf(topic));
      for (const partition of asList(topic.Partitions)) partitions?.delete(asNumber(partition));
      if (partitions?.size === 0) topics.delete(keyOf(topic));
    }
    const Topics = [...topics].map(([key, partitions]) => ({
      [version >= FIRST_WITH_TOPIC_IDS ? 'TopicId' : 'Topic']: key,
      Partitions: [...partitions].map((Partition) => ({ Partition })),
    }));
    return { SessionEpoch: request.SessionEpoch, Topics };
  }
}
