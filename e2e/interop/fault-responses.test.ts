// An injected error has the text, or the lack of one, that the lab's broker gives with the real error.
import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { request, responseBody } from '../../main/testing/messages.ts';
import { parseAddress } from '../../shared/address.ts';
import { startProxy } from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { lab } from './fixtures.ts';

/** Sends the requests on one connection, and returns the body of each response. */
async function exchange(address, requests) {
  const socket = connect(parseAddress(address, 'target'));
  const bodies = [];
  try {
    for (const [api, version, body] of requests) {
      socket.write(request(api, version, body));
      let frame = Buffer.alloc(0);
      while (frame.length < 4 || frame.length < 4 + frame.readInt32BE(0))
        frame = Buffer.concat([frame, ...(await once(socket, 'data'))]);
      bodies.push(responseBody(api, version, frame));
    }
    return bodies;
  } finally {
    socket.destroy();
  }
}

const login = ({ username, password }) => [
  ['SaslHandshake', 1, { Mechanism: 'PLAIN' }],
  ['SaslAuthenticate', 2, { AuthBytes: Buffer.from(`\0${username}\0${password}`) }],
];

const errorsIn = (body) =>
  JSON.stringify(body, (_, value) => (typeof value === 'bigint' ? 0 : value)).match(
    /"Error(Code|Message)":[^,}]+/g,
  );

const missing = uniqueName('missing');
const resources = { Resources: [{ ResourceType: 2, ResourceName: missing }], ValidateOnly: true };
const ON_MISSING_TOPIC = [
  ['Produce', 9, { Acks: 1, TopicData: [{ Name: missing, PartitionData: [{ Index: 0 }] }] }],
  ['DeleteTopics', 6, { Topics: [{ Name: missing }], TimeoutMs: 30_000 }],
  ['CreatePartitions', 3, { Topics: [{ Name: missing, Count: 2, Assignments: null }], TimeoutMs: 30_000 }],
  ['DescribeProducers', 0, { Topics: [{ Name: missing, PartitionIndexes: [0] }] }],
  ['DescribeConfigs', 4, resources],
  ['AlterConfigs', 2, resources],
  ['IncrementalAlterConfigs', 1, resources],
];
const ON_GROUP = [
  ['FindCoordinator', 3, { Key: missing }],
  ['FindCoordinator', 4, { CoordinatorKeys: [missing] }],
  ['DescribeGroups', 6, { Groups: [missing] }],
];
const creation = (Name) => [
  'CreateTopics',
  7,
  { Topics: [{ Name, NumPartitions: 1, ReplicationFactor: 1 }], timeoutMs: 30_000 },
];

test.concurrent.for([
  ['UNKNOWN_TOPIC_OR_PARTITION', 'alice', async () => ON_MISSING_TOPIC],
  ['TOPIC_AUTHORIZATION_FAILED', 'guest', async () => [...ON_MISSING_TOPIC, creation(missing)]],
  ['GROUP_AUTHORIZATION_FAILED', 'guest', async () => ON_GROUP],
  ['TOPIC_ALREADY_EXISTS', 'alice', async () => [creation(await lab.createTopic('faults'))]],
])('an injected %s reads as the real one', async ([error, user, requestsOf], { onTestFinished }) => {
  const proxy = await startProxy(lab.address('sasl'), ['--fault', `error ${error}`]);
  onTestFinished(() => proxy.dispose());
  const requests = [...login(lab.users[user]), ...(await requestsOf())];
  const real = await exchange(lab.address('sasl'), requests);
  expect((await exchange(proxy.address, requests)).map(errorsIn)).toEqual(real.map(errorsIn));
  const { frames } = await proxy.stop();
  expect(frames.filter(({ labels }) => labels.includes('injected'))).toHaveLength(2 * (requests.length - 2));
});

test.concurrent('a refused mechanism comes with the listener’s others', async ({ onTestFinished }) => {
  const proxy = await startProxy(lab.address('sasl'), ['--fault', 'error UNSUPPORTED_SASL_MECHANISM']);
  onTestFinished(() => proxy.dispose());
  const [real] = await exchange(lab.address('sasl'), [['SaslHandshake', 1, { Mechanism: 'NTLM' }]]);
  expect(await exchange(proxy.address, [['SaslHandshake', 1, { Mechanism: 'PLAIN' }]])).toEqual([
    { ...real, Mechanisms: real.Mechanisms.filter((name) => name !== 'PLAIN') },
  ]);
});
