import { pbkdf2Sync } from 'node:crypto';
import { describe, expect } from 'vitest';
import { runClient } from '../lab/clients/clients.ts';
import { jaasConfig } from '../lab/clients/native-settings.ts';
import { compileJava, javaProperties, QUICK_JVM } from '../lab/java.ts';
import { showRecords } from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { startProcess } from '../lab/processes.ts';
import {
  closedPortsIn,
  distinct,
  expectAllDecoded,
  expectNoSecret,
  framesOf,
  lab,
  test,
} from './fixtures.ts';
import { follow } from './follow.ts';

async function runScenario(name, bootstrap, inputs) {
  const classPath = await compileJava(new URL('Scenarios.java', import.meta.url));
  const input = javaProperties({
    'bootstrap.servers': bootstrap,
    'security.protocol': 'SASL_PLAINTEXT',
    'sasl.mechanism': 'PLAIN',
    'sasl.jaas.config': jaasConfig({ mechanism: 'PLAIN', ...lab.users.alice }),
    ...Object.fromEntries(Object.entries(inputs).map(([key, value]) => [`scenario.${key}`, value])),
  });
  const args = [
    ...QUICK_JVM,
    '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
    '-cp',
    classPath,
    'Scenarios',
    name,
  ];
  const { code, stdout, stderr } = await startProcess('java', args, { input, timeoutMs: 90_000 }).ended;
  expect(code, stderr).toBe(0);
  expect(closedPortsIn(stderr, 'saslUnreachable')).toEqual([]);
  return stdout.trim();
}

describe.concurrent('through Kaftap', () => {
  test('a transaction commits, another aborts, and a KIP-848 group sees only the first', async ({
    proxyTo,
  }) => {
    const proxy = await proxyTo('saslUnreachable');
    expect(await runScenario('transactions', proxy.address, { topic: await lab.createTopic() })).toBe(
      'committed',
    );
    const capture = await proxy.stop();
    expectAllDecoded(capture);
    expect(distinct(framesOf(capture, 'EndTxn', 'request'), ({ body }) => body.Committed)).toEqual([
      false,
      true,
    ]);
    expect(distinct(capture.frames, ({ api }) => api)).toEqual(
      expect.arrayContaining(['InitProducerId', 'TxnOffsetCommit', 'ConsumerGroupHeartbeat']),
    );
    const { record } = await showRecords(capture.file, 'api == Fetch');
    expect(record.slice(0, 3)).toMatchObject([
      { valueText: 'aborted', aborted: true },
      { marker: { type: 'abort' } },
      { valueText: 'committed', aborted: false },
    ]);
    expect(await follow(capture.file, 'value == aborted')).toMatchObject([
      { kind: 'produced' },
      { kind: 'acknowledged', offset: '0' },
      { kind: 'transaction-ended', committed: false },
      { kind: 'fetched', aborted: true },
      { kind: 'committed', result: 'ok' },
    ]);
  });

  test('a share group receives and acknowledges a record', async ({ proxyTo }) => {
    const proxy = await proxyTo('saslUnreachable');
    expect(await runScenario('share-group', proxy.address, { topic: await lab.createTopic() })).toBe(
      'shared',
    );
    const capture = await proxy.stop();
    expectAllDecoded(capture);
    expect(distinct(capture.frames, ({ api }) => api)).toEqual(
      expect.arrayContaining(['ShareGroupHeartbeat', 'ShareFetch', 'ShareAcknowledge', 'ShareGroupDescribe']),
    );
    expect((await showRecords(capture.file, 'api == ShareFetch')).record).toMatchObject([
      { valueText: 'shared' },
    ]);
    expect(await follow(capture.file, 'value == shared')).toMatchObject([
      { kind: 'produced' },
      { kind: 'acknowledged', offset: '0' },
      { kind: 'fetched', again: false, group: expect.stringContaining('topic') },
      { kind: 'share-acknowledged', type: 'accept', error: null },
    ]);
  });

  test('admin calls deliver their secrets intact, and none is kept', async ({ proxyTo }) => {
    const proxy = await proxyTo('saslUnreachable');
    const [user, password, salt, configValue] = ['user', 'password', 'salt', 'store'].map(uniqueName);
    const printed = await runScenario('secrets', proxy.address, { user, password, salt, configValue });
    const [tokenId, hmac] = printed.split(' ');

    // Neither login could pass if masking had touched the bytes that were forwarded.
    for (const [client, login] of [
      ['kafkajs', { username: user, password }],
      ['java', { username: tokenId, password: hmac, delegationToken: true }],
    ] as const) {
      const result = await runClient(client, {
        bootstrap: proxy.address,
        login: { mechanism: 'SCRAM-SHA-256', ...login },
        action: { kind: 'metadata' },
      });
      expect(result.error).toBeUndefined();
    }

    const capture = await proxy.stop();
    expectAllDecoded(capture);
    const masked = capture.frames.filter(({ labels }) => labels.includes('masked'));
    expect(masked.map(({ api, direction }) => `${api} ${direction}`)).toEqual(
      expect.arrayContaining([
        'AlterUserScramCredentials request',
        'IncrementalAlterConfigs request',
        'CreateDelegationToken response',
        'DescribeDelegationToken response',
        'RenewDelegationToken request',
        'ExpireDelegationToken request',
      ]),
    );
    const saltedPassword = pbkdf2Sync(password, salt, 4096, 32, 'sha256');
    expectNoSecret(capture, password, saltedPassword, configValue, Buffer.from(hmac, 'base64'));
  });
});
