import { describe, expect, it } from 'vitest';
import { layoutNamed, loadSamples, request, response, responseBody } from '../../main/testing/messages.ts';
import { FIRST_BROKER_PORT, inChunksOf, PROXY_HOST, runRelay } from '../../main/testing/run-relay.ts';
import { labelNames } from '../capture/frame.ts';
import { MAX_DECODED_ITEMS } from '../limits.ts';

const samples = loadSamples().filter(
  ({ direction, kind }) => direction === 'response' && kind === 'POPULATED',
);

const CONTROLLERS = 'a controller’s address, which clients of brokers do not dial';
const EXEMPT = {
  'DescribeAcls.Resources.Acls': 'the host that an ACL applies to',
  'DeleteAcls.FilterResults.MatchingAcls': 'the host that an ACL applies to',
  'DescribeGroups.Groups.Members': 'where a member connects from',
  'ConsumerGroupDescribe.Groups.Members': 'where a member connects from',
  'ShareGroupDescribe.Groups.Members': 'where a member connects from',
  'StreamsGroupDescribe.Groups.Members': 'where a member connects from',
  'StreamsGroupDescribe.Groups.Members.UserEndpoint': 'an application’s own address',
  'StreamsGroupHeartbeat.PartitionsByUserEndpoint.UserEndpoint': 'an application’s own address',
  'Vote.NodeEndpoints': CONTROLLERS,
  'BeginQuorumEpoch.NodeEndpoints': CONTROLLERS,
  'EndQuorumEpoch.NodeEndpoints': CONTROLLERS,
  'FetchSnapshot.NodeEndpoints': CONTROLLERS,
  'UpdateRaftVoter.CurrentLeader': CONTROLLERS,
  'DescribeQuorum.Nodes.Listeners': CONTROLLERS,
};

/** Each struct of a response that has a host or a port, with its path. */
function holders(struct, layout, path) {
  const fields = [...layout.fields, ...layout.tagged];
  const own = fields.some(({ name }) => /(Host(name)?|Port|Address|Url)(e?s)?$/.test(name))
    ? [{ path, struct }]
    : [];
  const below = fields.flatMap(({ name, struct: inner }) =>
    inner ? [struct[name] ?? {}].flat().flatMap((item) => holders(item, inner, `${path}.${name}`)) : [],
  );
  return [...own, ...below];
}

function relay(api, version, frame, options) {
  const moves = [
    ['client', request(api, version, { Acks: 1 })],
    ['broker', frame],
  ];
  const { relayed, frames } = runRelay(moves, options);
  return { bytes: relayed.broker, recorded: frames[1] };
}

/** Kafka's sample of a response, but with addresses that could be dialled. */
function withBrokers({ api, version, body: original }) {
  const body = structuredClone(original);
  const found = holders(body, layoutNamed(api, version, 'response').body, api);
  for (const [index, { struct }] of found.entries())
    Object.assign(struct, { NodeId: index, BrokerId: index, Host: `broker-${index}`, Port: 9092 });
  return { frame: response(api, version, body), found };
}

it('rewrites every host and port in every response, unless it is listed as exempt', () => {
  const [rewritten, untouched] = [new Set(), new Set()];
  for (const sample of samples.filter(({ api }) => api !== 'ApiVersions')) {
    const { api, version } = sample;
    const { frame, found } = withBrokers(sample);
    if (found.length === 0) continue;
    const body = responseBody(api, version, relay(api, version, frame).bytes);
    for (const { path, struct } of holders(body, layoutNamed(api, version, 'response').body, api))
      (struct.Host === PROXY_HOST && struct.Port !== 9092 ? rewritten : untouched).add(path);
  }
  expect([...untouched].sort()).toEqual(Object.keys(EXEMPT).sort());
  expect([...rewritten].sort()).toEqual([
    'DescribeCluster.Brokers',
    'Fetch.NodeEndpoints',
    'FindCoordinator',
    'FindCoordinator.Coordinators',
    'Metadata.Brokers',
    'Produce.NodeEndpoints',
    'ShareAcknowledge.NodeEndpoints',
    'ShareFetch.NodeEndpoints',
  ]);
});

describe.each([
  'Metadata',
  'FindCoordinator',
  'DescribeCluster',
  'Produce',
  'Fetch',
  'ShareFetch',
  'ShareAcknowledge',
])('%s', (api) => {
  it('changes addresses and nothing else, and keeps both forms, however it is split', () => {
    for (const sample of samples.filter((each) => each.api === api)) {
      const { version } = sample;
      const { frame, found } = withBrokers(sample);
      const expected = responseBody(api, version, frame);
      for (const [index, { struct }] of holders(
        expected,
        layoutNamed(api, version, 'response').body,
        api,
      ).entries())
        Object.assign(struct, { Host: PROXY_HOST, Port: FIRST_BROKER_PORT + index });
      for (const size of [1, 13, frame.length]) {
        const { bytes, recorded } = relay(api, version, frame, { split: inChunksOf(size) });
        expect(bytes.toString('hex'), `v${version}`).toBe(response(api, version, expected).toString('hex'));
        expect(frame.equals(recorded.bytes)).toBe(true);
        expect(bytes.equals(recorded.forwarded ?? recorded.bytes)).toBe(true);
        expect(labelNames(recorded.labels)).toEqual(found.length > 0 ? ['addresses-rewritten'] : []);
        expect(recorded.notes?.changes ?? []).toHaveLength(2 * found.length);
      }
    }
  });
});

it('gives each change its path and both values, with node 0 real and controller -1 ordinary', () => {
  const frame = response('Metadata', 12, {
    Brokers: [{ NodeId: 0, Host: 'kafka', Port: 9092 }],
    ControllerId: -1,
  });
  expect(relay('Metadata', 12, frame).recorded.notes.changes).toMatchObject([
    { path: 'Brokers[node 0].Host', from: 'kafka', to: PROXY_HOST },
    { path: 'Brokers[node 0].Port', from: 9092, to: FIRST_BROKER_PORT },
  ]);
});

it.each([1, 4])('leaves the error node of FindCoordinator v%i alone', (version) => {
  const none = { ErrorCode: 15, NodeId: -1, Host: '', Port: -1 };
  const frame = response('FindCoordinator', version, { ...none, Coordinators: [none] });
  const { bytes, recorded } = relay('FindCoordinator', version, frame);
  expect(bytes).toEqual(frame);
  expect(recorded.labels).toBe(0);
});

it('keeps responses in order around those that wait for a listener, in one chunk or many', () => {
  const metadata = (id, Host, Port) => response('Metadata', 1, { Brokers: [{ NodeId: id, Host, Port }] }, id);
  const asked = ['Heartbeat', 'Metadata', 'Heartbeat', 'Metadata', 'Heartbeat'].map((api, id) =>
    request(api, 1, {}, id),
  );
  const answers = (first, second) =>
    Buffer.concat(
      [0, first, 2, second, 4].map((each) =>
        typeof each === 'number' ? response('Heartbeat', 1, {}, each) : each,
      ),
    );
  const moves = [
    ['client', Buffer.concat(asked)],
    ['broker', answers(metadata(1, 'one', 9092), metadata(3, 'two', 9092))],
  ];
  for (let size = 1; size <= moves[1][1].length; size++) {
    expect(runRelay(moves, { split: inChunksOf(size) }).relayed.broker.toString('hex')).toBe(
      answers(
        metadata(1, PROXY_HOST, FIRST_BROKER_PORT),
        metadata(3, PROXY_HOST, FIRST_BROKER_PORT + 1),
      ).toString('hex'),
    );
  }
});

it('rewrites the Metadata of a cluster that is too large to decode', () => {
  const Topics = [{ Partitions: [{ ReplicaNodes: new Array(MAX_DECODED_ITEMS).fill(1) }] }];
  const frame = response('Metadata', 1, { Brokers: [{ NodeId: 1, Host: 'kafka', Port: 9092 }], Topics });
  expect(relay('Metadata', 1, frame).bytes.subarray(0, 40).includes(PROXY_HOST)).toBe(true);
});
