import { describe, expect } from 'vitest';
import { recordValues, runClient } from '../lab/clients/clients.ts';
import { expectLoginsAlike } from './alike.ts';
import { distinct, expectAllDecoded, expectNoSecret, framesOf, lab, roundTrip, test } from './fixtures.ts';

const { alice } = lab.users;

describe.concurrent('--versions legacy-sasl', () => {
  test.for([
    ['java', 'SCRAM-SHA-256'],
    ['kafkajs', 'PLAIN'],
    ['kafkajs', 'SCRAM-SHA-512'],
    ['confluent-kafka', 'PLAIN'],
    ['confluent-kafka', 'SCRAM-SHA-256'],
  ] as const)('makes %s use raw %s', async ([client, mechanism], { proxyTo }) => {
    const proxy = await proxyTo('sasl', ['--versions', 'legacy-sasl']);
    const login = { mechanism, ...alice };
    const result = await runClient(client, { bootstrap: proxy.address, login, action: await roundTrip(3) });
    expect(result.error).toBeUndefined();
    expect(result.consumed.sort()).toEqual(recordValues(3));

    const capture = await proxy.stop();
    expectAllDecoded(capture);
    expect(distinct(framesOf(capture, 'SaslHandshake'), ({ version }) => version)).toEqual([0]);
    expect(
      distinct(framesOf(capture, 'SaslAuthenticate'), ({ labels }) => labels.includes('raw-sasl')),
    ).toEqual([true]);
    expectNoSecret(capture, alice.password);
    await expectLoginsAlike(capture.file);
  });
});

describe.concurrent('--cap', () => {
  // Uncapped, each of these uses at least Produce v7 and Fetch v11.
  test.for(['kafkajs', 'confluent-kafka', 'java'] as const)(
    'lowers the versions that %s uses',
    async (client, { proxyTo }) => {
      const proxy = await proxyTo('plaintext', ['--cap', 'Produce=0..5', '--cap', 'Fetch=4..6']);
      const result = await runClient(client, { bootstrap: proxy.address, action: await roundTrip(3) });
      expect(result.error).toBeUndefined();
      expect(result.consumed.sort()).toEqual(recordValues(3));

      const capture = await proxy.stop();
      expectAllDecoded(capture);
      expect(distinct(framesOf(capture, 'Produce'), ({ version }) => version)).toEqual([5]);
      expect(distinct(framesOf(capture, 'Fetch'), ({ version }) => version)).toEqual([6]);
      expect(framesOf(capture, 'ApiVersions', 'response')[0].labels).toContain('versions-rewritten');
    },
  );

  test('on Produce lets Java work where Metadata has no topic ids, as the finding advises', async ({
    proxyTo,
  }) => {
    const proxy = await proxyTo('plaintext', ['--cap', 'Metadata=0..9', '--cap', 'Produce=0..12']);
    const result = await runClient('java', { bootstrap: proxy.address, action: await roundTrip(3) });
    expect([result.error, result.consumed.sort()]).toEqual([undefined, recordValues(3)]);
  });
});

test('by default Java is offered the same versions as without Kaftap', async ({ proxyTo }) => {
  const proxy = await proxyTo('plaintext');
  const [direct, proxied] = await Promise.all(
    [lab.address('plaintext'), proxy.address].map(async (address) => {
      const { stdout } = await lab.runTool('org.apache.kafka.tools.BrokerApiVersionsCommand', [
        '--bootstrap-server',
        address,
      ]);
      return distinct(stdout.match(/\w+\(\d+\): [^,\n]+/g) ?? [], String);
    }),
  );
  expect(direct).toContainEqual(expect.stringMatching(/^Produce\(0\): 0 to \d+/));
  expect(proxied).toEqual(direct);
});
