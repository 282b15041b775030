// Which ACL operation a denied request lacked, as Kafka's KafkaApis and ControllerApis check them.
import { ERROR } from '../../protocol/error-codes.ts';
import { apiName } from '../../protocol/schemas.ts';
import type { Denial } from '../history.ts';

/** For one kind of resource: the APIs that need each operation, and what all others need. */
interface Needs {
  apis: Record<string, string[]>;
  otherwise: string;
}

const ON_CONFIGS = {
  DescribeConfigs: ['DescribeConfigs', 'DescribeClientQuotas', 'ListConfigResources'],
  AlterConfigs: ['AlterConfigs', 'IncrementalAlterConfigs', 'AlterClientQuotas'],
};

const ON_TOPIC: Needs = {
  apis: {
    ...ON_CONFIGS,
    Describe: [
      'Metadata',
      'ListOffsets',
      'OffsetFetch',
      'OffsetForLeaderEpoch',
      'DescribeTopicPartitions',
      'ConsumerGroupDescribe',
      'ShareGroupDescribe',
      'StreamsGroupDescribe',
      'DescribeShareGroupOffsets',
    ],
    Write: ['Produce', 'AddPartitionsToTxn'],
    Create: ['CreateTopics'],
    Delete: ['DeleteTopics', 'DeleteRecords'],
    Alter: ['CreatePartitions'],
  },
  otherwise: 'Read',
};

const ON_GROUP: Needs = {
  apis: {
    ...ON_CONFIGS,
    Describe: [
      'FindCoordinator',
      'OffsetFetch',
      'DescribeGroups',
      'ConsumerGroupDescribe',
      'ShareGroupDescribe',
      'StreamsGroupDescribe',
      'DescribeShareGroupOffsets',
    ],
    Delete: ['DeleteGroups', 'OffsetDelete', 'DeleteShareGroupOffsets'],
  },
  otherwise: 'Read',
};

const ON_TRANSACTIONAL_ID: Needs = {
  apis: { Describe: ['FindCoordinator', 'DescribeTransactions'] },
  otherwise: 'Write',
};

const ON_CLUSTER: Needs = {
  apis: {
    ...ON_CONFIGS,
    Describe: [
      'ListGroups',
      'DescribeAcls',
      'DescribeLogDirs',
      'ListPartitionReassignments',
      'DescribeUserScramCredentials',
      'DescribeQuorum',
      'DescribeCluster',
    ],
    Alter: [
      'CreateAcls',
      'DeleteAcls',
      'AlterReplicaLogDirs',
      'ElectLeaders',
      'AlterPartitionReassignments',
      'AlterUserScramCredentials',
      'UpdateFeatures',
      'WriteTxnMarkers',
      'UnregisterBroker',
      'UnregisterController',
      'AddRaftVoter',
      'RemoveRaftVoter',
    ],
    Create: ['CreateTopics'],
    IdempotentWrite: ['InitProducerId', 'Produce'],
  },
  // What is left passes between brokers and controllers.
  otherwise: 'ClusterAction',
};

const BY_ERROR: Record<number, Needs> = {
  [ERROR.TOPIC_AUTHORIZATION_FAILED]: ON_TOPIC,
  [ERROR.GROUP_AUTHORIZATION_FAILED]: ON_GROUP,
  [ERROR.TRANSACTIONAL_ID_AUTHORIZATION_FAILED]: ON_TRANSACTIONAL_ID,
};

export function operationOf({ apiKey, code }: Pick<Denial, 'apiKey' | 'code'>): string {
  const { apis, otherwise } = BY_ERROR[code] ?? ON_CLUSTER;
  return Object.entries(apis).find(([, names]) => names.includes(apiName(apiKey)))?.[0] ?? otherwise;
}
