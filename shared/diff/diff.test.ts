import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newSecretIds } from '../../main/capture/secret-ids.ts';
import { openCapture, recordedCapture, testFolder } from '../../main/testing/captures.ts';
import { request, response } from '../../main/testing/messages.ts';
import { pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import { loadRecording, loadRecordings, REPLAY_START, replay } from '../../main/testing/recordings.ts';
import { movesOf, runRelay } from '../../main/testing/run-relay.ts';
import { MAX_DIFF_FIELDS, MAX_DIFF_STEPS } from '../limits.ts';
import { parseVersionPolicy } from '../rewrite/versions.ts';
import { connectionIn, diff } from './diff.ts';
import { closestWorking, mostRelevantConnection } from './pick.ts';

/** A connection for each: the name of a recording, or a list of frames that starts with a request. */
async function captureOf(...connections) {
  const identify = newSecretIds();
  const stepsOf = (frames) =>
    frames.map((frame, ms) => ({ ms, from: ms % 2 ? 'broker' : 'client', hex: frame.toString('hex') }));
  const source = await recordedCapture((recorder) => {
    for (const [at, each] of connections.entries()) {
      const recording = typeof each === 'string' ? loadRecording(each) : { steps: stepsOf(each) };
      replay(recording, recorder, { connection: at + 1, start: REPLAY_START + at * 1000, identify });
    }
  });
  return { source, name: 'test' };
}

function compare(capture, left, right, options = {}, other = capture) {
  return diff({ kind: 'connections', left: { id: left }, right: { id: right }, ...options }, capture, other);
}

function differences({ steps }) {
  return steps.flatMap(({ name, own, fields }) => [
    ...(own === 'different' ? [name] : []),
    ...fields.filter(({ state }) => state === 'different').map(({ path }) => `${name}: ${path}`),
  ]);
}

function field({ steps }, path) {
  return steps.flatMap(({ fields }) => fields).find((each) => each.path === path);
}

function login(mechanism, token, { accepted = true, lifetime = 0n, first = 1 } = {}) {
  return [
    request('SaslHandshake', 1, { Mechanism: mechanism }, first),
    response(
      'SaslHandshake',
      1,
      { Mechanisms: first === 1 ? ['PLAIN', 'OAUTHBEARER'] : ['OAUTHBEARER', 'PLAIN'] },
      first,
    ),
    request('SaslAuthenticate', 1, { AuthBytes: Buffer.from(token) }, first + 1),
    response('SaslAuthenticate', 1, { ErrorCode: accepted ? 0 : 58, SessionLifetimeMs: lifetime }, first + 1),
  ];
}

function bearer(claims, signature) {
  const parts = [{ alg: 'RS256' }, claims].map((part) =>
    Buffer.from(JSON.stringify(part)).toString('base64url'),
  );
  return `n,,\x01auth=Bearer ${parts.join('.')}.${signature}\x01\x01`;
}

describe('two connections', () => {
  test.for([
    [
      'confluent-kafka-2-14-scram-256-ok',
      'kafka-python-2-0-scram-512-raw-wrong-password',
      'Server final',
      'broker closed, no reply',
    ],
    [
      'kafka-python-2-0-scram-256-raw-ok',
      'kafka-python-2-0-scram-256-raw-unknown-user',
      'Server first',
      'broker closed, no reply',
    ],
    [
      'kafka-python-2-0-scram-256-raw-ok',
      'java-scram-256-wrong-password',
      'Server final',
      'invalid credentials',
    ],
    [
      'kafkajs-plain-ok',
      'kafka-python-2-0-scram-512-raw-wrong-password',
      'End of the login',
      'broker closed, no reply',
    ],
    ['java-delegation-token-ok', 'java-delegation-token-unknown', 'Server first', 'invalid credentials'],
    ['kafkajs-plain-ok', 'java-plain-wrong-password', 'Login result', 'Invalid username or password'],
    [
      'kafkajs-plain-ok',
      'kafka-python-2-0-mechanism-not-enabled-v0',
      'SaslHandshake',
      'UNSUPPORTED_SASL_MECHANISM',
    ],
    ['kafkajs-plain-ok', 'java-sasl-required', 'Metadata', 'broker closed, no reply'],
    [
      'confluent-kafka-2-14-oauth-extensions-ok',
      'kafkajs-oauth-expired-refusal-ignored',
      'Login result',
      'invalid_token',
    ],
    ['java-gssapi-raw-ok', 'java-kerberos-stale-keytab', 'Security layers', 'invalid credentials'],
    ['kcat-gssapi-ok', 'kcat-kerberos-no-tgt', 'Kerberos ticket', 'client closed'],
    ['java-api-versions-retry-ok', 'java-tls-to-plaintext', 'ApiVersions', 'broker closed'],
  ])('%s and %s part at %s', async ([working, failing, name, text]) => {
    const capture = await captureOf(working, failing);
    const parting = (result) => result.steps.filter(({ parts }) => parts);
    const cell = { text: expect.stringContaining(text) };
    expect(parting(compare(capture, 1, 2))).toMatchObject([{ name, right: cell }]);
    expect(parting(compare(capture, 2, 1))).toMatchObject([{ name, left: cell }]);
  });

  test('raw and wrapped tokens line up, and the framing is one difference', async () => {
    const capture = await captureOf(
      'confluent-kafka-2-14-scram-256-ok',
      'kafka-python-2-0-scram-512-raw-wrong-password',
    );
    expect(differences(compare(capture, 1, 2))).toEqual([
      'Client: ClientId',
      'ApiVersions',
      'SaslHandshake: Version',
      'SaslHandshake: Mechanism',
      'Client first: Framing',
      'Client first: User',
      'Server final',
      'Metadata',
    ]);
  });

  test('no recording differs from itself, and any two with different outcomes part once', async () => {
    const names = loadRecordings().map(({ name }) => name);
    const capture = await captureOf(...names);
    for (const [at, name] of names.entries()) {
      expect(compare(capture, at + 1, at + 1, { strict: true, whole: true }).differences, name).toBe(0);
      for (let other = 1; other <= at; other++) {
        const result = compare(capture, at + 1, other);
        const pair = `${name} and ${names[other - 1]}`;
        expect(result.differences, pair).toBe(differences(result).length);
        if (result.left.outcome !== result.right.outcome)
          expect(
            result.steps.filter(({ parts }) => parts),
            pair,
          ).toHaveLength(1);
      }
    }
  }, 30_000);

  test('a renewed token makes no difference, but another audience does', async () => {
    const claims = { sub: 'orders', aud: 'kafka', iat: 1, exp: 2e9, jti: 'a' };
    const capture = await captureOf(
      login('OAUTHBEARER', bearer(claims, 'c2ln'), { lifetime: 5000n }),
      login('OAUTHBEARER', bearer({ ...claims, iat: 22, exp: 3e9, jti: 'b' }, 'b3RoZXI'), {
        lifetime: 9000n,
        first: 7,
      }),
      login('OAUTHBEARER', bearer({ ...claims, aud: 'web', exp: 5 }, 'c2ln'), { accepted: false }),
    );
    expect(differences(compare(capture, 1, 2))).toEqual([]);
    expect(field(compare(capture, 1, 2), 'Token')).toMatchObject({
      state: 'ignored',
      note: 'different secrets',
    });
    expect(differences(compare(capture, 1, 2, { strict: true }))).toContain('Bearer token: Claims.jti');
    expect(differences(compare(capture, 1, 3))).toEqual([
      'Bearer token: Claims.aud',
      'Bearer token: Expired',
      'Login result',
      'Login result: ErrorCode',
    ]);
  });

  test('a login that worked has the error code NONE, raw or not', async () => {
    const capture = await captureOf(
      'confluent-kafka-2-14-scram-256-ok',
      'kafka-python-2-0-scram-256-raw-ok',
      'java-scram-256-wrong-password',
    );
    for (const working of [1, 2]) {
      const { fields } = compare(capture, working, 3).steps.find(({ parts }) => parts);
      expect(fields.find(({ path }) => path === 'ErrorCode')).toMatchObject({
        left: 'NONE',
        right: 'SASL_AUTHENTICATION_FAILED',
        values: [0, 58],
      });
    }
  });

  test('a shortened value is also given in full', async () => {
    const partition = { PartitionIndex: 0, LeaderId: 1, ReplicaNodes: [1, 2], IsrNodes: [2] };
    const metadata = (Partitions) => [
      request('Metadata', 1, {}, 1),
      response('Metadata', 1, { Topics: [{ Name: 'orders', Partitions }] }, 1),
    ];
    const result = compare(await captureOf(metadata([]), metadata([partition])), 1, 2, { whole: true });
    expect(field(result, 'Topics[orders].Partitions[partition 0]')).toMatchObject({
      right: expect.stringMatching(/ and 1 more$/),
      whole: [null, 'ErrorCode NONE, PartitionIndex 0, LeaderId 1, ReplicaNodes [1, 2], IsrNodes [2]'],
    });
    expect(field(result, 'Topics[orders].Name').whole).toBeUndefined();
  });

  test('passwords are the same, different or, across captures, unknown', async () => {
    const logins = ['secret-1', 'secret-1', 'secret-2', 'longer-secret'].map((password) =>
      login('PLAIN', `\0bob\0${password}`),
    );
    const [one, other] = [await captureOf(...logins), await captureOf(...logins.slice(2))];
    const results = [
      compare(one, 1, 2),
      compare(one, 1, 3),
      compare(one, 1, 1, {}, other),
      compare(one, 1, 2, {}, other),
    ];
    expect(results.map((result) => [field(result, 'Password').state, result.differences])).toEqual([
      ['same', 0],
      ['different', 1],
      ['unknown', 0],
      ['different', 1],
    ]);
    expect(JSON.stringify(results)).not.toMatch(/secret-\d|longer/);
  });

  test('the first response is compared for what it says of the cluster, and for a denial', async () => {
    const metadata = (ClusterId, Port, ErrorCode = 0, version = 9) => [
      request('Metadata', version, { Topics: [{ Name: `topic-${Port}` }] }),
      response('Metadata', version, {
        ClusterId,
        ControllerId: Port,
        Brokers: [{ NodeId: 1, Host: 'a', Port }],
        Topics: [{ Name: `topic-${Port}`, ErrorCode }],
      }),
    ];
    const capture = await captureOf(
      metadata('x', 1),
      metadata('x', 2),
      metadata('y', 1),
      metadata('x', 1, 29),
      metadata('x', 1, 0, 8),
    );
    expect([2, 3, 4, 5].map((right) => differences(compare(capture, 1, right)))).toEqual([
      [],
      ['Metadata: ClusterId'],
      ['Metadata', 'Metadata: Topics[topic-1].ErrorCode'],
      ['Metadata: Version'],
    ]);
  });

  test('a failure after the login is named, and shows when whole connections are compared', async () => {
    const capture = await captureOf('kafkajs-plain-ok', 'kafkajs-session-expired');
    expect(compare(capture, 1, 2).notes).toEqual([
      expect.stringMatching(/^Connection 2 fails after.*Session expired/),
    ]);
    const parting = compare(capture, 1, 2, { whole: true }).steps.find(({ parts }) => parts);
    expect(parting.right.text).toContain('broker closed');
  });

  test("Kaftap's TLS session with the broker comes first, whenever it was established", async () => {
    const { frames } = runRelay(movesOf(loadRecording('kafkajs-plain-ok')));
    const source = await recordedCapture((recorder) => {
      for (const connection of [1, 2]) {
        const before = (connection - 1) * frames.length;
        for (const [at, frame] of frames.entries()) {
          if (at === connection - 1)
            recorder.event({
              type: 'tls',
              time: frame.time,
              connection,
              leg: 'broker',
              from: 'kaftap',
              step: 'established',
            });
          recorder.frame({ ...frame, connection, requestId: frame.requestId && frame.requestId + before });
        }
      }
    });
    const result = compare({ source }, 1, 2);
    expect([result.steps[1].name, differences(result)]).toEqual(['TLS with the broker', []]);
  });

  test('a long connection is compared up to a limit, and says so', async () => {
    const long = Array.from({ length: MAX_DIFF_STEPS + 1 }, (_, id) => [
      request('ListGroups', 0, {}, id),
      response('ListGroups', 0, {}, id),
    ]).flat();
    const result = compare(await captureOf(long, long), 1, 2, { whole: true });
    expect(result.steps).toHaveLength(MAX_DIFF_STEPS + 1);
    expect(result.notes[0]).toContain(`first ${MAX_DIFF_STEPS} steps`);
  });
});

describe('two frames', () => {
  const topic = (Name, ...leaders) => ({
    Name,
    Partitions: leaders.map((LeaderId, PartitionIndex) => ({ PartitionIndex, LeaderId })),
  });
  const metadata = (Topics) => [request('Metadata', 9), response('Metadata', 9, { Topics })];

  test('items are matched by their key, wherever they stand', async () => {
    const moved = topic('orders', 1, 3);
    moved.Partitions.reverse();
    const capture = await captureOf(
      metadata([topic('orders', 1, 2), topic('audit', 1)]),
      metadata([topic('new'), topic('audit', 1), moved]),
    );
    const result = compare(capture, 2, 4, { kind: 'frames' });
    expect(differences(result)).toEqual([
      'Body: Topics[orders].Partitions[partition 1].LeaderId',
      'Body: Topics[new]',
    ]);
    expect(field(result, 'Topics[orders].Partitions[partition 1].LeaderId').values).toEqual([2, 3]);
  });

  test('a topic that is named by its id alone is matched with its name', async () => {
    const TopicId = 'q1Sh-9_ISia_zwGINzRvyQ';
    const fetch = (version, FetchOffset) => [
      request('Fetch', version, { Topics: [{ Topic: 'orders', TopicId, Partitions: [{ FetchOffset }] }] }),
    ];
    const capture = await captureOf(fetch(12, 5n), fetch(13, 6n), [
      request('Metadata', 12),
      response('Metadata', 12, { Topics: [{ Name: 'orders', TopicId }] }),
    ]);
    const result = compare(capture, 1, 2, { kind: 'frames' });
    expect(field(result, 'Topics[orders].Partitions[partition 0].FetchOffset').values).toEqual(['5', '6']);
  });

  test('masked values are not called the same', async () => {
    const alter = (Value) => [
      request('IncrementalAlterConfigs', 0, {
        Resources: [{ ResourceName: '1', Configs: [{ Name: 'ssl.key.password', Value }] }],
      }),
    ];
    const result = compare(await captureOf(alter('first'), alter('other')), 1, 2, { kind: 'frames' });
    expect(field(result, 'Resources[1].Configs[ssl.key.password].Value').state).toBe('unknown');
  });

  test('a frame differs from its forwarded form by just what was rewritten', async () => {
    const { frames } = runRelay(movesOf(loadRecording('kafkajs-plain-ok')), {
      versions: parseVersionPolicy('legacy-sasl', []),
    });
    const source = await recordedCapture((recorder) => {
      for (const frame of frames) recorder.frame(frame);
    });
    const rewritten = frames.filter(({ forwarded }) => forwarded);
    expect(rewritten).toHaveLength(2);
    for (const { id, notes } of rewritten) {
      const { steps } = compare({ source }, id, id, { kind: 'frames', right: { id, forwarded: true } });
      const changed = steps.flatMap(({ fields }) => fields).filter(({ state }) => state === 'different');
      expect(changed.map(({ path, note }) => [path, note])).toEqual(
        notes.changes.map(({ path, reason }) => [path, reason]),
      );
    }
  });

  test('differences past the limit are counted', async () => {
    const many = (leader) => metadata([topic('orders', ...Array(MAX_DIFF_FIELDS + 5).fill(leader))]);
    const result = compare(await captureOf(many(1), many(2)), 2, 4, { kind: 'frames' });
    expect([result.differences, differences(result).length]).toEqual([MAX_DIFF_FIELDS + 5, MAX_DIFF_FIELDS]);
    expect(result.notes).toEqual(['5 more differences are counted but not listed.']);
  });
});

test("two brokers' ranges are compared by API", async () => {
  const broker = (...ranges) => [
    request('ApiVersions', 0),
    response('ApiVersions', 0, {
      ApiKeys: ranges.map(([ApiKey, MinVersion, MaxVersion]) => ({ ApiKey, MinVersion, MaxVersion })),
    }),
  ];
  const capture = await captureOf(
    broker([0, 0, 9], [1, 0, 15], [4, 0, 7]),
    broker([1, 4, 17], [0, 0, 9]),
    'java-tls-to-plaintext',
  );
  expect(compare(capture, 1, 2, { kind: 'versions' }).steps[0].fields).toMatchObject([
    { path: 'Produce', state: 'same' },
    { path: 'Fetch', values: ['0..15', '4..17'] },
    { path: 'LeaderAndIsr', values: ['0..7', null] },
  ]);
  expect(() => compare(capture, 1, 3, { kind: 'versions' })).toThrow(
    'No broker listed its versions on connection 3',
  );
});

test('the closest working login has the same mechanism, and then the same client', async () => {
  const capture = await captureOf(
    'kafka-python-2-0-plain-raw-ok',
    'confluent-kafka-2-14-scram-256-ok',
    'kafka-python-2-0-scram-256-raw-unknown-user',
    'kafka-python-2-0-scram-256-raw-ok',
    'java-plain-wrong-password',
  );
  const closest = (id) => closestWorking(connectionIn(capture, id), capture.source).history.connection;
  expect([3, 5, 4].map(closest)).toEqual([4, 1, 2]);
  expect(mostRelevantConnection(capture.source).connection).toBe(3);
});

test('what a capture lacks is unknown, and no difference', async () => {
  const segments = segmentsOf(loadRecording('kafkajs-plain-ok'));
  const opened = async (bytes) => {
    const path = join(testFolder(), 'login.pcap');
    writeFileSync(path, bytes);
    return { source: await openCapture(path), name: 'test' };
  };
  const whole = await opened(pcapOf(segments));
  const snapped = await opened(pcapOf(segments, { snapLength: 72 }));
  for (const part of [snapped, await opened(pcapOf(segments.slice(6)))]) {
    const result = compare(whole, 1, 1, {}, part);
    expect(differences(result)).toEqual([]);
    expect(result.differences).toBe(0);
    expect(result.notes).toContain('Connection 1 is not captured in full.');
  }
  const frames = diff({ kind: 'frames', left: { id: 2 }, right: { id: 2 } }, whole, snapped);
  expect(differences(frames)).toEqual([]);
  expect(field(frames, 'Content').state).toBe('unknown');
});
