// Services and brokers that the lab cannot run. Their replies are scripted from their docs and users' reports.
import { describe, expect, test } from 'vitest';
import { findingsOf, recordedCapture } from '../../../main/testing/captures.ts';
import { request, sized } from '../../../main/testing/messages.ts';
import {
  exchange,
  findingsFor,
  HUB,
  jwt,
  login,
  MSK,
  presignedUrl,
  REQUEST_ID,
  refused,
  rulesOf,
  START,
  signedRequest,
} from '../../../main/testing/scripted-connection.ts';

describe.each([
  ['AWS_MSK_IAM', signedRequest],
  ['OAUTHBEARER', presignedUrl],
])('MSK with %s', (mechanism, token) => {
  test.for([
    ['msk-wrong-region', { region: 'us-east-1' }, 'Access denied', 'certain'],
    ['msk-credentials-expiring', {}, 'Session too short', 'certain'],
    ['msk-credentials-expiring', { date: '20260105T080000Z' }, 'Access denied', 'likely'],
    ['msk-connection-rate', {}, 'Too many connects', 'certain'],
    ['msk-access-denied', {}, 'Access denied', 'certain'],
  ])('%s: %o, %s', async ([rule, parts, text, certainty]) => {
    const findings = await findingsFor(MSK, refused(mechanism, token(parts), `${REQUEST_ID}: ${text}`));
    expect(findings).toMatchObject([{ rule, certainty, evidence: expect.stringContaining(REQUEST_ID) }]);
    expect(JSON.stringify(findings)).not.toMatch(/AKIAEXAMPLE|abababab/);
  });

  test('JSON with a request id is success', async () => {
    const receipt = { AuthBytes: Buffer.from('{"version":"2020_10_22","request-id":"r-1"}') };
    expect(
      await findingsFor(MSK, [
        ...login(mechanism, token(), receipt),
        ...exchange('Metadata', 9),
        ['broker', 'fin'],
      ]),
    ).toEqual([]);
  });

  test('is known by its message where a packet capture has only an address', async () => {
    const findings = await findingsFor(
      '10.0.0.7',
      refused(mechanism, token(), `${REQUEST_ID}: Access denied`),
    );
    expect(rulesOf(findings)).toEqual(['msk-access-denied']);
  });
});

test("a login signed for Kaftap's own name is laid at Kaftap's door", async () => {
  const steps = refused(
    'AWS_MSK_IAM',
    signedRequest({ host: 'localhost' }),
    `${REQUEST_ID}: Hostname verification failed`,
  );
  const findings = await findingsFor(MSK, steps, {});
  expect(rulesOf(findings)).toEqual(['msk-wrong-host', 'proxy-interference']);
  expect(findings[1].fix).toContain('--keep-hosts');
  expect(rulesOf(await findingsFor(MSK, steps, { keepHosts: true }))).toEqual(['msk-wrong-host']);
});

test('Confluent Cloud names the missing extension', async () => {
  const message =
    'Authentication failed: 1 extensions are invalid! They are: logicalCluster: CLUSTER_ID_MISSING_OR_EMPTY';
  const findings = await findingsFor(
    'pkc-1.example.test',
    refused('OAUTHBEARER', jwt({ sub: 'svc' }), message),
  );
  expect(findings).toMatchObject([
    { rule: 'oauth-extension-missing', summary: expect.stringContaining('logicalCluster') },
  ]);
});

test("Strimzi's text and error id are passed on", async () => {
  const message = 'Authentication failed due to an invalid token: Signature check failed (ErrId: 1f2e3d4c)';
  const findings = await findingsFor(
    'kafka.example.test',
    refused('OAUTHBEARER', jwt({ sub: 'svc' }), message),
  );
  expect(findings).toMatchObject([
    { rule: 'oauth-token-rejected', evidence: expect.stringContaining('ErrId: 1f2e3d4c') },
  ]);
});

describe('Event Hubs', () => {
  /** It writes -1 as the length of AuthBytes, which the schema does not allow. */
  function withNullBytes(steps) {
    const reply = steps.at(-2)[1];
    reply.writeInt32BE(-1, reply.length - 12);
    return steps;
  }

  test.for([
    ['OAUTHBEARER', jwt({ aud: 'https://eventhubs.azure.net' }), 'event-hubs-mismatch'],
    ['OAUTHBEARER', jwt({ aud: `https://${HUB}` }), 'oauth-token-rejected'],
    ['PLAIN', '\0RootManageSharedAccessKey\0made-up-key', 'event-hubs-mismatch'],
    ['PLAIN', '\0$ConnectionString\0made-up-key', 'plain-rejected'],
  ])('%s, case %#', async ([mechanism, token, rule]) => {
    const findings = await findingsFor(HUB, withNullBytes(refused(mechanism, token, 'Invalid tenant name')));
    expect(findings).toMatchObject([{ rule, evidence: expect.stringContaining('Invalid tenant name') }]);
  });
});

describe('older brokers', () => {
  const ranges = (ranges) =>
    exchange(
      'ApiVersions',
      0,
      {},
      { ApiKeys: ranges.map(([ApiKey, MinVersion, MaxVersion]) => ({ ApiKey, MinVersion, MaxVersion })) },
    );
  const kafka3 = ranges([
    [0, 0, 9],
    [1, 0, 13],
    [3, 0, 12],
  ]);

  test('a version that Kafka 4 removed is a warning while it works', async () => {
    const findings = await findingsFor('kafka', [
      ...kafka3,
      ...exchange('Produce', 2, { Acks: 1 }),
      ...exchange('Fetch', 4),
    ]);
    expect(findings).toMatchObject([
      {
        rule: 'version-removed-in-kafka-4',
        severity: 'warning',
        summary: 'The client uses Produce v2, which Kafka 4 removed.',
      },
    ]);
  });

  test('a request beyond the range is not taken for a missing login', async () => {
    const findings = await findingsFor('kafka', [
      ...kafka3,
      ['client', request('Metadata', 13)],
      ['broker', 'fin'],
    ]);
    expect(findings).toMatchObject([{ rule: 'version-unsupported', certainty: 'certain' }]);
  });

  test("kafka-python's version probe is no finding", async () => {
    const probe = [
      ['client', request('Metadata', 0, {}, 2)],
      ['broker', 'fin'],
    ];
    expect(
      await findingsFor('kafka', [
        ...ranges([
          [1, 4, 17],
          [3, 4, 13],
        ]),
        ...probe,
      ]),
    ).toEqual([]);
  });
});

describe('silence', () => {
  const asked = ['client', request('ApiVersions', 3)];

  test.for([
    ['a client that gives up', [asked, ['client', 'fin', 5000]], ['no-response']],
    ['a close after a long wait', [asked, ['broker', 'fin', 60_000]], ['no-response']],
    ['a client that exits at once', [asked, ['client', 'fin', 100]], []],
    ['missing packets', [asked, ['broker', 'gap'], ['client', 'fin', 5000]], []],
    [
      'a JoinGroup that waits',
      [
        ['client', request('JoinGroup', 5)],
        ['client', 'fin', 60_000],
      ],
      [],
    ],
    [
      'an idle close',
      [...login('PLAIN', '\0a\0b', {}), ...exchange('Metadata', 9), ['broker', 'fin', 600_000]],
      [],
    ],
  ])('%s', async ([, steps, rules]) => {
    expect(rulesOf(await findingsFor('kafka', steps))).toEqual(rules);
  });
});

test("an unknown mechanism's failure passes on the broker's text", async () => {
  const findings = await findingsFor('kafka', refused('X-CUSTOM', 'opaque-secret', 'The directory is down'));
  expect(findings).toMatchObject([
    { rule: 'login-failed', evidence: expect.stringContaining('The directory is down') },
  ]);
});

test('SaslAuthenticate after SaslHandshake v0 is a framing mismatch', async () => {
  const steps = [
    ...exchange('SaslHandshake', 0, { Mechanism: 'PLAIN' }),
    ['client', request('SaslAuthenticate', 0, { AuthBytes: Buffer.from('\0a\0b') })],
    ['broker', 'fin'],
  ];
  expect(rulesOf(await findingsFor('kafka', steps))).toEqual(['sasl-framing-mismatch']);
});

test('a refusal after missing packets is not pinned on the user or the password', async () => {
  const steps = [
    ...exchange('SaslHandshake', 0, { Mechanism: 'SCRAM-SHA-256' }),
    ['client', sized('n,,n=alice,r=abc')],
    ['broker', 'gap'],
    ['broker', 'fin'],
  ];
  expect(await findingsFor('kafka', steps)).toEqual([]);
  expect(
    rulesOf(
      await findingsFor(
        'kafka',
        steps.filter(([, what]) => what !== 'gap'),
      ),
    ),
  ).toEqual(['scram-unknown-user']);
});

test('names from the wire stay text in the sentences and in the ACL line', async () => {
  const steps = [
    ...login('PLAIN', "\0o'neil`id`\x1b[2J\0b", {}),
    ...exchange('JoinGroup', 5, { GroupId: '$(reboot) now' }, { ErrorCode: 30 }),
  ];
  const [{ summary, command }] = await findingsFor('kafka', steps);
  expect(summary).toBe("User “o'neil\\x60id\\x60\\x1b[2J” is not allowed to Read group “$(reboot) now”.");
  expect(command).toContain(
    "--allow-principal 'User:o'\\''neil`id`\\x1b[2J' --operation Read --group '$(reboot) now'",
  );
});

test.each([
  [0, 30, '--operation Read --group billing'],
  [1, 53, '--operation Write --transactional-id billing'],
])(
  'a denied coordinator lookup of key type %i drafts the ACL that lets the client work',
  async (KeyType, ErrorCode, grant) => {
    const steps = exchange('FindCoordinator', 2, { Key: 'billing', KeyType }, { ErrorCode });
    const [{ summary, command }] = await findingsFor('kafka', steps);
    expect(summary).toContain('not allowed to Describe');
    expect(command).toContain(grant);
  },
);

test('a topic that was created is no denial, though its configs are withheld', async () => {
  const create = (ErrorCode) =>
    exchange(
      'CreateTopics',
      5,
      { Topics: [{ Name: 'orders' }] },
      { Topics: [{ Name: 'orders', ErrorCode, TopicConfigErrorCode: 29 }] },
    );
  expect(await findingsFor('kafka', create(0))).toEqual([]);
  expect(rulesOf(await findingsFor('kafka', create(29)))).toEqual(['acl-denied']);
});

test.for([
  [
    'right',
    'kafka:9092=localhots:29092',
    'localhots:29092',
    'right side of `--route kafka:9092=localhots:29092`',
  ],
  ['left', 'kafak:9092=localhost:29092', 'kafka:9092', 'kafak:9092=localhost:29092'],
])('a typo on the %s side of a route is laid to the route', async ([, route, dialled, words]) => {
  const capture = await recordedCapture((log) => {
    const target = 'localhost:29092';
    const about = { time: START, connection: 1, broker: 'kafka:9092' };
    log.event({
      type: 'start',
      time: START,
      listen: 'localhost:19092',
      targets: [target],
      options: { target, routes: [route] },
    });
    log.event({ type: 'open', ...about, client: '127.0.0.1:40000', nodeId: 1 });
    log.event({
      type: 'dial-failed',
      ...about,
      dialled,
      code: 'ENOTFOUND',
      message: 'the host name is unknown',
    });
  });
  const [{ fix }] = findingsOf(capture);
  expect(fix).toContain(words);
  expect(fix).not.toContain('advertised.listeners');
});

test.for([
  ['pkc-1.eu-west-1.aws.confluent.cloud', 'identity pool'],
  [HUB, 'tenant'],
  [MSK, 'IAM signer'],
])("a token that %s rejects is not laid to a broker's settings", async ([host, words]) => {
  const [{ fix }] = await findingsFor(host, refused('OAUTHBEARER', jwt({ aud: `https://${HUB}` }), 'Failed'));
  expect(fix).toContain(words);
  expect(fix).not.toContain('sasl.oauthbearer.expected');
});
