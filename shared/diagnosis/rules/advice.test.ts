import { describe, expect, test } from 'vitest';
import { request } from '../../../main/testing/messages.ts';
import {
  exchange,
  findingsFor,
  HUB,
  login,
  MSK,
  presignedUrl,
  REQUEST_ID,
  refused,
  rulesOf,
  signedRequest,
} from '../../../main/testing/scripted-connection.ts';

describe('advice that suits the client and the service', () => {
  const CLOUD = 'pkc-1.eu-west-1.aws.confluent.cloud';
  const software = (ClientSoftwareName, ClientSoftwareVersion = '1.0.0') =>
    exchange(
      'ApiVersions',
      3,
      { ClientSoftwareName, ClientSoftwareVersion },
      { ApiKeys: [{ ApiKey: 3, MaxVersion: 12 }] },
    );
  const groupDenied = exchange('JoinGroup', 5, { GroupId: 'billing' }, { ErrorCode: 30 });

  test.for([
    ['librdkafka', '`sasl.mechanism=OAUTHBEARER`'],
    ['sarama', '"OAUTHBEARER"'],
    ['apache-kafka-java', '`sasl.mechanism=AWS_MSK_IAM`'],
    ['kgo', 'AsManagedStreamingIAMMechanism'],
  ])('%s is told of a mechanism that it has', async ([name, setting]) => {
    const offer = { ErrorCode: 33, Mechanisms: ['OAUTHBEARER', 'AWS_MSK_IAM'] };
    const steps = [...software(name), ...exchange('SaslHandshake', 1, { Mechanism: 'PLAIN' }, offer)];
    const [{ fix }] = await findingsFor(MSK, steps);
    expect(fix).toContain(setting);
    expect(fix).not.toContain('sasl.enabled.mechanisms');
  });

  test('an idempotent write under IAM needs an IAM action', async () => {
    const [{ fix, command }] = await findingsFor(MSK, [
      ...login('OAUTHBEARER', presignedUrl(), {}),
      ...exchange('InitProducerId', 1, { TransactionalId: null }, { ErrorCode: 31 }),
    ]);
    expect(fix).toContain('kafka-cluster:WriteDataIdempotently');
    expect(command).toBeUndefined();
  });

  test.for([
    ['AWS_MSK_IAM', signedRequest(), 'Hostname verification failed', 'msk-wrong-host'],
    ['OAUTHBEARER', presignedUrl(), 'Hostname verification failed', 'msk-wrong-region'],
    ['OAUTHBEARER', presignedUrl(), 'Invalid authentication payload', 'msk-payload-invalid'],
    ['OAUTHBEARER', presignedUrl(), 'Internal error', 'msk-access-denied'],
  ])("MSK's other refusals are no certain denial (%#)", async ([mechanism, token, text, rule]) => {
    const findings = await findingsFor(MSK, refused(mechanism, token, `${REQUEST_ID}: ${text}`), {});
    expect(findings).toMatchObject([{ rule, certainty: 'likely' }]);
  });

  test('the region of a broker under on.aws is known', async () => {
    const steps = refused('OAUTHBEARER', presignedUrl(), 'Access denied');
    expect(rulesOf(await findingsFor('b-1.orders.kafka.us-east-2.on.aws', steps))).toEqual([
      'msk-wrong-region',
    ]);
  });

  test('an ACL on Confluent Cloud is for the service account', async () => {
    const [{ command }] = await findingsFor(CLOUD, [
      ...login('PLAIN', '\0APIKEY\0made-up', {}),
      ...groupDenied,
    ]);
    expect(command).toBe(
      'confluent kafka acl create --allow --principal User:SERVICE_ACCOUNT_ID --operations read --consumer-group billing',
    );
  });

  test("an ACL for a delegation token is for the token's owner", async () => {
    const round = (asked, answered) =>
      exchange(
        'SaslAuthenticate',
        1,
        { AuthBytes: Buffer.from(asked) },
        { AuthBytes: Buffer.from(answered) },
      );
    const [{ command }] = await findingsFor('kafka', [
      ...exchange('SaslHandshake', 1, { Mechanism: 'SCRAM-SHA-256' }),
      ...round('n,,n=token-7,r=abc,tokenauth=true', 'r=abcdef,s=c2FsdA==,i=4096'),
      ...round(`c=biws,r=abcdef,p=${'A'.repeat(43)}=`, `v=${'A'.repeat(43)}=`),
      ...groupDenied,
    ]);
    expect(command).toContain('--allow-principal User:TOKEN_OWNER');
  });

  test.for([
    [HUB, 'connection string'],
    [CLOUD, 'API key'],
  ])('PLAIN refused by %s names its own credentials', async ([host, words]) => {
    const [{ fix }] = await findingsFor(host, refused('PLAIN', '\0$ConnectionString\0made-up', 'Failed'));
    expect(fix).toContain(words);
    expect(fix).not.toContain('kafka-configs');
  });

  test.for([
    [
      'kafka',
      expect.stringContaining('kafka-configs.sh --bootstrap-server BROKER --command-config admin.properties'),
    ],
    [HUB, undefined],
  ])('the command for a large record on %s', async ([host, expected]) => {
    const asked = { Acks: 1, TopicData: [{ Name: 'orders', PartitionData: [{ Index: 0 }] }] };
    const answer = { Responses: [{ Name: 'orders', PartitionResponses: [{ Index: 0, ErrorCode: 10 }] }] };
    const [found] = await findingsFor(host, [
      ...login('PLAIN', '\0a\0b', {}),
      ...exchange('Produce', 7, asked, answer),
    ]);
    expect([found.rule, found.command]).toEqual(['record-too-large', expected]);
  });

  test.for([
    ['2.2.0', 'NoBrokersAvailable'],
    ['3.0.13', 'Unable to bootstrap'],
  ])('kafka-python %s may report %s', async ([version, text]) => {
    const steps = [
      ...software('kafka-python', version),
      ['client', request('Metadata', 9)],
      ['broker', 'fin'],
    ];
    const [{ evidence }] = await findingsFor('kafka', steps);
    expect(evidence).toContain(`may only report \`${text}\`.`);
  });
});
