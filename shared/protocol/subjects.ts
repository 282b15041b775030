// The topics and groups that a message is about, found through the schemas' entity types.
import { API } from './api-keys.ts';
import type { StructLayout } from './layout.ts';
import { findApi, findLayout } from './schemas.ts';
import { asStructs, asText, asTexts, type Struct, ZERO_UUID } from './value.ts';
import { walkStructs } from './walk.ts';

const MAX_TOPIC_NAMES = 200_000;

/**
 * Topic ids and their names. One connection's Metadata names the ids that the others use. Ids are random
 * UUIDs (KIP-516), so one table serves all clusters of a capture. It does not say which cluster has a topic.
 */
export class TopicNames {
  private readonly names = new Map<string, string>();

  static teaches(apiKey: number, version: number): boolean {
    if (apiKey === API.Metadata) return version >= 10;
    return apiKey === API.DescribeTopicPartitions || (apiKey === API.CreateTopics && version >= 7);
  }

  learn(response: Struct): void {
    for (const topic of asStructs(response.Topics)) {
      const [id, name] = [asText(topic.TopicId), asText(topic.Name)];
      if (id && name && id !== ZERO_UUID && this.names.size < MAX_TOPIC_NAMES) this.names.set(id, name);
    }
  }

  /** All that it knows, in the form that `learn` takes. */
  known(): Struct {
    return { Topics: [...this.names].map(([TopicId, Name]) => ({ TopicId, Name })) };
  }

  /** A topic's name, given that or its id. An id stays as it is while its name is unknown. */
  nameOf(nameOrId: string): string {
    return this.names.get(nameOrId) ?? nameOrId;
  }

  /** The topic that a struct stands for: by name, by the name of its id, or else by its id. */
  of(struct: Struct): string | undefined {
    const id = asText(struct.TopicId);
    const name = asText(struct.Topic) || asText(struct.Name) || asText(struct.TopicName);
    return name || (id && id !== ZERO_UUID ? (this.names.get(id) ?? id) : undefined);
  }
}

export interface Subjects {
  topics: string[];
  groups: string[];
  transactions: string[];
}

export function findSubjects(body: Struct, layout: StructLayout, names: TopicNames): Subjects {
  const found = {
    topicName: new Set<string>(),
    groupId: new Set<string>(),
    transactionalId: new Set<string>(),
  };
  walkStructs(body, layout, (struct, { fields }) => {
    for (const { name, entity } of fields) {
      const topic = name === 'TopicId' && names.of(struct);
      if (topic) found.topicName.add(topic);
      if (entity !== 'topicName' && entity !== 'groupId' && entity !== 'transactionalId') continue;
      const value = struct[name];
      for (const text of typeof value === 'string' ? [value] : asTexts(value))
        if (text) found[entity].add(text);
    }
  });
  // FindCoordinator's key has no entity type, as its KeyType says what it is.
  if (layout.fields.some((field) => field.name === 'KeyType' || field.name === 'Key')) {
    const keys = [...asTexts(body.CoordinatorKeys), ...asTexts([body.Key ?? null])];
    for (const key of keys) (body.KeyType === 1 ? found.transactionalId : found.groupId).add(key);
  }
  return {
    topics: [...found.topicName],
    groups: [...found.groupId],
    transactions: [...found.transactionalId],
  };
}

function hasGroupId({ fields }: StructLayout): boolean {
  return fields.some(({ entity, struct }) => entity === 'groupId' || (struct && hasGroupId(struct)));
}

/** By API key. Each is found when first asked for, as that compiles the API's layouts. */
const groupApis: boolean[] = [];

/** Whether frames of an API can be about a group. Others need no decoding to tell. */
export function namesGroups(apiKey: number): boolean {
  const api = findApi(apiKey);
  if (!api) return false;
  groupApis[apiKey] ??=
    apiKey === API.FindCoordinator ||
    [findLayout(apiKey, api.max, 'request'), findLayout(apiKey, api.max, 'response')].some(
      (layout) => layout && hasGroupId(layout.body),
    );
  return groupApis[apiKey];
}
