import { describe, expect, it } from 'vitest';
import { leakedSecrets, searchable } from '../../main/testing/leaks.ts';
import { layoutNamed, request, response } from '../../main/testing/messages.ts';
import { runRelay, sentBy } from '../../main/testing/run-relay.ts';
import { decodeFrame } from '../capture/decode.ts';
import { readMessage } from '../protocol/reader.ts';
import { findApiNamed, listApis } from '../protocol/schemas.ts';
import { findFields, secretFieldsOf } from './secret-fields.ts';

const Value = 'heron-quartz-41c7';
const bytes = Buffer.from(Value);
const Configs = [{ Name: 'listener.name.internal.plain.sasl.jaas.config', Value }];
const Topology = {
  Subtopologies: [{ StateChangelogTopics: [{ TopicConfigs: [{ Key: 'plugin.key', Value }] }] }],
};
const snapshot = { Topics: [{ Partitions: [{ UnalignedRecords: bytes }] }] };
const metadataLog = { Topics: [{ Topic: '__cluster_metadata', TopicId: 'AAAAAAAAAAAAAAAAAAAAAQ' }] };

function versionsOf(api) {
  const { min, max } = findApiNamed(api);
  return Array.from({ length: max - min + 1 }, (_, index) => min + index);
}

/** After a first answer, so that no caution around logins masks anything. */
function exchange(api, version, asked, answered) {
  const moves = [
    ['client', request('Heartbeat', 0)],
    ['broker', response('Heartbeat', 0)],
    ['client', request(api, version, asked)],
    ['broker', response(api, version, answered)],
  ];
  const { frames, relayed } = runRelay(moves);
  expect(relayed).toEqual({ client: sentBy('client', moves), broker: sentBy('broker', moves) });
  const decoded = frames.slice(2).map((frame) => decodeFrame(frame));
  expect(decoded.flatMap(({ problem }) => problem ?? [])).toEqual([]);
  return {
    sent: Buffer.concat([relayed.client, relayed.broker]).includes(Value),
    kept: leakedSecrets(searchable(frames), [Value]).length > 0,
    bodies: decoded.map(({ body }) => body),
  };
}

it.each([
  ['CreateDelegationToken', {}, { Hmac: bytes }],
  ['DescribeDelegationToken', {}, { Tokens: [{ Hmac: bytes }] }],
  ['RenewDelegationToken', { Hmac: bytes }, {}],
  ['ExpireDelegationToken', { Hmac: bytes }, {}],
  ['AlterUserScramCredentials', { Upsertions: [{ Salt: bytes, SaltedPassword: bytes }] }, {}],
  ['AlterConfigs', { Resources: [{ Configs }] }, { Responses: [{ ErrorMessage: `Invalid value ${Value}` }] }],
  [
    'IncrementalAlterConfigs',
    { Resources: [{ Configs }] },
    { Responses: [{ ErrorMessage: `Invalid value ${Value}` }] },
  ],
  ['CreateTopics', { Topics: [{ Configs }] }, { Topics: [{ Configs }] }],
  ['DescribeConfigs', {}, { Results: [{ Configs: [{ ...Configs[0], Synonyms: Configs }] }] }],
  ['StreamsGroupHeartbeat', { Topology }, {}],
  ['StreamsGroupDescribe', {}, { Groups: [{ Topology }] }],
  ['Envelope', { RequestData: bytes }, { ResponseData: bytes }],
  ['FetchSnapshot', {}, snapshot],
  ['Fetch', metadataLog, { Responses: [{ Partitions: [{ Records: bytes }] }] }],
])('relays the secret in each version of %s, and keeps none of it', (api, asked, answered) => {
  for (const version of versionsOf(api))
    expect(exchange(api, version, asked, answered), `v${version}`).toMatchObject({ sent: true, kept: false });
});

it('keeps the records of an ordinary topic', () => {
  const answered = { Responses: [{ Partitions: [{ Records: bytes }] }] };
  expect(exchange('Fetch', 12, { Topics: [{ Topic: 'orders' }] }, answered).kept).toBe(true);
});

describe('a config value', () => {
  const shown = (Name, value) =>
    exchange('AlterConfigs', 2, { Resources: [{ Configs: [{ Name, Value: value }] }] }, {}).bodies[0]
      .Resources[0].Configs[0].Value;

  it.each([
    ['retention.ms', '86400000'],
    ['listener.name.internal.ssl.client.auth', 'required'],
    ['advertised.listeners', 'SSL://kafka:9093'],
    ['kafka.server.KafkaApis', 'DEBUG'],
  ])('stays readable under %s', (name, value) => {
    expect(shown(name, value)).toBe(value);
  });

  it('of a million colons does not stall the relay', () => {
    const config = { Name: 'advertised.listeners', Value: `SSL://${':'.repeat(1e6)}` };
    const spans = { header: [], body: [] };
    const frame = request('AlterConfigs', 2, { Resources: [{ Configs: [config] }] });
    readMessage(frame, layoutNamed('AlterConfigs', 2, 'request'), spans);
    expect(findFields(spans.body, ['Value'])).toEqual([]);
  });

  it.each([
    ['ssl.keystore.password', Value],
    ['ssl.keystore.key', Value],
    ['delegation.token.secret.key', Value],
    ['delegation.token.master.key', Value],
    ['password.encoder.secret', Value],
    ['some.plugin.setting', Value],
    ['sasl.oauthbearer.token.endpoint.url', `https://app:${Value}@login.example.org/token`],
  ])('is masked under %s', (name, value) => {
    expect(shown(name, value)).toBe('*'.repeat(value.length));
  });
});

// When a newer Kafka fails this, mask the named field or add it here.
it('masks every opaque field but records and the data of groups and metrics', () => {
  const opaque = ({ fields, tagged }) =>
    [...fields, ...tagged].flatMap(({ name, type, struct }) =>
      struct ? opaque(struct) : /bytes|records/.test(type) ? name : [],
    );
  const kept = listApis().flatMap(({ key, name: api }) =>
    ['request', 'response'].flatMap((direction) =>
      versionsOf(api)
        .flatMap((version) => opaque(layoutNamed(api, version, direction).body))
        .filter((name) => !secretFieldsOf(key, direction)?.includes(name))
        .map((name) => `${api}.${name}`),
    ),
  );
  expect([...new Set(kept)]).toEqual([
    'Produce.Records',
    'Fetch.Records',
    'JoinGroup.Metadata',
    'SyncGroup.Assignment',
    'DescribeGroups.MemberMetadata',
    'DescribeGroups.MemberAssignment',
    'Envelope.RequestPrincipal',
    'Envelope.ClientHostAddress',
    'PushTelemetry.Metrics',
    'ShareFetch.Records',
  ]);
});
