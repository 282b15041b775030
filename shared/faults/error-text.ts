// The text that a broker gives with an error. For most it gives none, and the client prints Kafka's standard one.
import { errorName } from '../protocol/error-codes.ts';
import { apiName } from '../protocol/schemas.ts';

/** By the name of the error. `{}` stands for the topic, resource or group. */
type Texts = Record<string, string>;

const TOPIC: Texts = {
  TOPIC_AUTHORIZATION_FAILED: 'Topic authorization failed.',
  UNKNOWN_TOPIC_OR_PARTITION: 'This server does not host this topic-partition.',
};
const CONFIG_CHANGE: Texts = { ...TOPIC, UNKNOWN_TOPIC_OR_PARTITION: "The topic '{}' does not exist." };
const GROUP: Texts = { GROUP_ID_NOT_FOUND: 'Group {} not found.' };

/** Left out are the texts that tell what is wrong with a request or a cluster, since nothing is. */
const TEXTS: Record<string, Texts> = {
  FindCoordinator: {
    COORDINATOR_NOT_AVAILABLE: 'The coordinator is not available.',
    GROUP_AUTHORIZATION_FAILED: 'Group authorization failed.',
    TRANSACTIONAL_ID_AUTHORIZATION_FAILED: 'Transactional Id authorization failed.',
  },
  CreateTopics: {
    TOPIC_ALREADY_EXISTS: "Topic '{}' already exists.",
    TOPIC_AUTHORIZATION_FAILED: 'Authorization failed.',
    INVALID_PARTITIONS: 'Number of partitions was set to an invalid non-positive value.',
  },
  DeleteTopics: TOPIC,
  DescribeProducers: TOPIC,
  DescribeConfigs: { ...TOPIC, UNKNOWN_TOPIC_OR_PARTITION: '' },
  AlterConfigs: CONFIG_CHANGE,
  IncrementalAlterConfigs: CONFIG_CHANGE,
  DescribeGroups: GROUP,
  ConsumerGroupDescribe: GROUP,
  ShareGroupDescribe: { ...GROUP, NOT_COORDINATOR: 'This is not the correct coordinator.' },
};

const FIRST_WITH_SEVERAL_COORDINATORS = 4;

export function errorText(
  { apiKey, version }: { apiKey: number; version: number },
  code: number,
  subject: string,
): string | null {
  const api = apiName(apiKey);
  if (api === 'FindCoordinator' && version >= FIRST_WITH_SEVERAL_COORDINATORS) return '';
  return TEXTS[api]?.[errorName(code)]?.replace('{}', () => subject) ?? null;
}
