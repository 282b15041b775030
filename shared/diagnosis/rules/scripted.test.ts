// Services and brokers that the lab cannot run. Their replies are scripted from their docs and users' reports.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newSecretIds } from '../../../main/capture/secret-ids.ts';
import { exportCapture } from '../../../main/export/export.ts';
import { findingsOf, openCapture, recordedCapture, testFolder } from '../../../main/testing/captures.ts';
import { request, response, sized } from '../../../main/testing/messages.ts';
import { Observer } from '../../observer/observer.ts';

const START = Date.UTC(2026, 0, 5, 10);
const MSK = 'b-1.orders.abc123.c2.kafka.eu-west-1.amazonaws.com';
const HUB = 'acme.servicebus.windows.net';
const REQUEST_ID = '[7d0ab893-0000-4371-a8b2-1ae9b5ce73a5]';

/** Each step is who acts, a frame or a close, and the milliseconds that pass before it. */
async function findingsFor(host, steps, options?) {
  const capture = await recordedCapture((recorder) => {
    let time = START;
    const about = { time, connection: 1, broker: `${host}:9093` };
    if (options)
      recorder.event({
        type: 'start',
        time,
        listen: 'localhost:19092',
        targets: [about.broker],
        options: { target: about.broker, ...options },
      });
    recorder.event({ type: 'open', ...about, client: '127.0.0.1:40000', nodeId: null });
    recorder.event({ type: 'connected', ...about, dialled: '127.0.0.1:9093' });
    const observer = new Observer({ connection: 1, recorder, identify: newSecretIds() });
    for (const [from, what, pause = 5] of steps) {
      time += pause;
      if (what === 'gap') recorder.event({ type: 'gap', time, connection: 1, reason: 'packets are missing' });
      else if (what === 'fin') observer.close(from, what, time);
      else observer.receive(from, what, time);
    }
  });
  const path = join(testFolder(), 'anonymized.kaftap');
  const job = { signal: new AbortController().signal };
  await exportCapture(capture, { form: 'kaftap', part: {}, anonymize: true }, { path, replace: false }, job);
  const verdicts = (of) => findingsOf(of).map(({ rule, certainty }) => [rule, certainty]);
  expect(verdicts(await openCapture(path)), 'the findings once anonymized').toEqual(verdicts(capture));
  return findingsOf(capture);
}

const rulesOf = (findings) => findings.map(({ rule }) => rule);
const exchange = (api, version, asked, answered) => [
  ['client', request(api, version, asked)],
  ['broker', response(api, version, answered)],
];
const login = (Mechanism, token, reply) => [
  ...exchange('SaslHandshake', 1, { Mechanism }, { Mechanisms: [Mechanism] }),
  ...exchange('SaslAuthenticate', 1, { AuthBytes: Buffer.from(token) }, reply),
];
const refused = (mechanism, token, ErrorMessage) => [
  ...login(mechanism, token, { ErrorCode: 58, ErrorMessage }),
  ['broker', 'fin'],
];
const base64 = (text) => Buffer.from(text).toString('base64url');
const bearer = (token) => `n,,\x01auth=Bearer ${token}\x01\x01`;
const jwt = (claims) =>
  bearer(`${base64('{"alg":"RS256","kid":"k1"}')}.${base64(JSON.stringify(claims))}.c2lnbmF0dXJl`);

function signature({ region = 'eu-west-1', date = '20260105T095900Z' }) {
  return {
    'x-amz-credential': `AKIAEXAMPLEKEY00WXYZ/20260105/${region}/kafka-cluster/aws4_request`,
    'x-amz-date': date,
    'x-amz-expires': '900',
    'x-amz-signature': 'ab'.repeat(32),
  };
}
const signedRequest = ({ host = MSK, ...rest } = {}) =>
  JSON.stringify({ version: '2020_10_22', host, action: 'kafka-cluster:Connect', ...signature(rest) });
const presignedUrl = (parts = {}) =>
  bearer(
    base64(
      `https://kafka.eu-west-1.amazonaws.com/?Action=kafka-cluster:Connect&${new URLSearchParams(signature(parts))}`,
    ),
  );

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
