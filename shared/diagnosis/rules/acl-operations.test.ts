import { expect, test } from 'vitest';
import { ERROR } from '../../protocol/error-codes.ts';
import { findApiNamed } from '../../protocol/schemas.ts';
import { operationOf } from './acl-operations.ts';

// From "Operations and Resources on Protocols" in Kafka's manual.
test.each([
  ['Produce', 'TOPIC', 'Write'],
  ['Produce', 'TRANSACTIONAL_ID', 'Write'],
  ['Produce', 'CLUSTER', 'IdempotentWrite'],
  ['Fetch', 'TOPIC', 'Read'],
  ['Fetch', 'CLUSTER', 'ClusterAction'],
  ['OffsetDelete', 'GROUP', 'Delete'],
  ['OffsetDelete', 'TOPIC', 'Read'],
  ['AddOffsetsToTxn', 'GROUP', 'Read'],
  ['FindCoordinator', 'TRANSACTIONAL_ID', 'Describe'],
  ['DescribeProducers', 'TOPIC', 'Read'],
  ['WriteTxnMarkers', 'CLUSTER', 'Alter'],
  ['AlterPartition', 'CLUSTER', 'ClusterAction'],
  ['UpdateMetadata', 'CLUSTER', 'ClusterAction'],
  ['BrokerRegistration', 'CLUSTER', 'ClusterAction'],
  ['ListConfigResources', 'CLUSTER', 'DescribeConfigs'],
])('%s denied on the %s lacked %s', (api, resource, operation) => {
  const code = ERROR[`${resource}_AUTHORIZATION_FAILED`];
  expect(operationOf({ apiKey: findApiNamed(api).key, code })).toBe(operation);
});
