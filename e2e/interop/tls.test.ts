import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, vi } from 'vitest';
import { portOf } from '../../shared/address.ts';
import { recordValues, runClient } from '../lab/clients/clients.ts';
import { type Capture, diagnoseCapture, runKaftap, startProxy } from '../lab/kaftap-cli.ts';
import { distinct, expectAllDecoded, expectNoSecret, framesOf, lab, roundTrip, test } from './fixtures.ts';
import { startFront } from './front.ts';

const { ca, unrelatedCa, broker, client, password } = lab.certificates;
const login = { mechanism: 'SCRAM-SHA-512', ...lab.users.alice } as const;
const metadata = { kind: 'metadata' } as const;

const home = mkdtempSync(join(tmpdir(), 'kaftap-home-'));
vi.stubEnv('KAFTAP_HOME', home);
vi.stubEnv('KAFTAP_TLS_PASSWORD', password);
afterAll(() => rmSync(home, { recursive: true }));

async function tlsLines({ file }: Capture): Promise<Record<string, unknown>[]> {
  const { stdout } = await runKaftap(['show', file, '--json']);
  return stdout.split('\n').flatMap((line) => (line.startsWith('{"type":"tls"') ? JSON.parse(line) : []));
}

async function errorRules({ file }: Capture): Promise<string[]> {
  const errors = (await diagnoseCapture(file)).filter(({ severity }) => severity === 'error');
  return distinct(errors, ({ rule }) => rule);
}

describe.concurrent('kafka-python 2.0.2 with SCRAM, over mTLS on both sides', () => {
  const flags = [
    ...['--ca', ca.jks, '--cert', client.jks],
    ...['--listen-cert', broker.pkcs12, '--listen-client-ca', ca.pem],
  ];
  const tls = { ca, identity: client };

  test('produces and consumes', async ({ proxyTo }) => {
    const proxy = await proxyTo('saslMtls', flags);
    const job = { bootstrap: proxy.address, login, tls, action: await roundTrip(6) };
    const result = await runClient('kafka-python-2.0.2', job);
    expect(result.error).toBeUndefined();
    expect(result.consumed.toSorted()).toEqual(recordValues(6));

    const capture = await proxy.stop();
    expectAllDecoded(capture);
    expectNoSecret(capture, login.password, password, readFileSync(client.key, 'utf8').split('\n')[1]);
    expect(framesOf(capture, 'SaslAuthenticate')[0].labels).toContain('raw-sasl');
    const established = (await tlsLines(capture)).filter(({ step }) => step === 'established');
    const subjects = { client: 'CN=alice', broker: 'CN=localhost' };
    for (const [leg, subject] of Object.entries(subjects)) {
      expect(established.find((line) => line.leg === leg)).toMatchObject({
        protocol: 'TLSv1.3',
        clientCertificate: true,
        chain: [{ subject }, { subject: 'CN=Kaftap lab CA' }],
      });
    }
    expect(await errorRules(capture)).toEqual([]);
  });

  test('is refused with a wrong password, which is explained', async ({ proxyTo }) => {
    const proxy = await proxyTo('saslMtls', flags);
    const job = { bootstrap: proxy.address, tls, action: metadata, timeoutMs: 3000 };
    const result = await runClient('kafka-python-2.0.2', {
      ...job,
      login: { ...login, password: 'not-it-at-all' },
    });
    expect(result.ok).toBe(false);
    const capture = await proxy.stop();
    expect(capture.closes).toContainEqual(expect.objectContaining({ by: 'broker' }));
    expect(await errorRules(capture)).toEqual(['scram-wrong-password']);
  });
});

describe.concurrent('the local CA', () => {
  const pasted = (output: string, name: string) => {
    const block = output.split(`Settings for ${name}:\n`)[1].split(/^(?! )/m)[0];
    return Object.fromEntries(
      [...block.matchAll(/^ {2}([\w.]+)=(.*)$/gm)].map(([, key, value]) => [key, value]),
    );
  };

  test.for([
    ['java', 'Java'],
    ['confluent-kafka', 'librdkafka'],
  ] as const)('serves %s with the settings that are printed', async ([name, heading], { proxyTo }) => {
    const proxy = await proxyTo('saslSsl', ['--ca', ca.pkcs12, '--listen-tls']);
    const settings = pasted(await proxy.printed(/^[\s\S]*Settings for KafkaJS/), heading);
    const result = await runClient(name, { bootstrap: proxy.address, login, settings, action: metadata });
    expect(result.error).toBeUndefined();
    expect(result.brokers).toHaveLength(3);
    expect(await errorRules(await proxy.stop())).toEqual([]);
  });
});

describe.concurrent("a client that does not match Kaftap's listener", () => {
  test.for([
    ['speaks TLS to a plaintext one', [], { ca }, 'proxy-interference'],
    ['speaks plaintext to a TLS one', ['--listen-tls'], undefined, 'plaintext-to-tls'],
    ['does not trust the local CA', ['--listen-tls'], { ca }, 'tls-untrusted-chain'],
    [
      'shows no certificate',
      ['--listen-cert', broker.jks, '--listen-client-ca', ca.jks],
      { ca },
      'tls-client-certificate',
    ],
  ] as const)('%s', async ([, flags, tls, rule], { proxyTo }) => {
    const proxy = await proxyTo('ssl', ['--ca', ca.pem, ...flags]);
    const result = await runClient('kcat', {
      bootstrap: proxy.address,
      tls,
      action: metadata,
      timeoutMs: 3000,
    });
    expect(result.ok).toBe(false);
    expect(await errorRules(await proxy.stop())).toEqual([rule]);
  });
});

describe.concurrent("Kaftap's own handshake with a broker", () => {
  test.for([
    ['ssl', unrelatedCa, { cause: 'untrusted' }, 'tls-untrusted-chain'],
    ['sslExpired', ca, { cause: 'expired' }, 'tls-untrusted-chain'],
    ['sslWrongName', ca, { cause: 'name' }, 'tls-name-mismatch'],
    ['tls12Mtls', ca, { cause: 'alert', alert: 42 }, 'tls-client-certificate'],
    ['mtls', ca, { cause: 'alert', alert: 42 }, 'tls-client-certificate'],
    ['plaintext', ca, { cause: 'closed' }, 'tls-to-plaintext'],
  ] as const)('fails on %s, with the cause', async ([listener, roots, why, rule], { proxyTo }) => {
    const proxy = await proxyTo(listener, ['--ca', roots.pem]);
    const result = await runClient('kafkajs', {
      bootstrap: proxy.address,
      action: metadata,
      timeoutMs: 1000,
    });
    expect(result.ok).toBe(false);
    // The client may give up before a slow broker has answered Kaftap.
    await proxy.printed(new RegExp(`"rule":"${rule}"`));
    const failed = { step: 'failed', leg: 'broker', ...why };
    const capture = await proxy.stop();
    expect(await tlsLines(capture)).toContainEqual(expect.objectContaining(failed));
    expect(await errorRules(capture)).toEqual([rule]);
  });
});

test("a spare connection that a client drops during Kaftap's handshake is no finding", async ({
  proxyTo,
}) => {
  const proxy = await proxyTo('ssl', ['--ca', ca.pem]);
  const [host, port] = proxy.address.split(':');
  for (let round = 0; round < 20; round++)
    await new Promise((closed) =>
      connect(Number(port), host)
        .on('error', () => {})
        .on('close', closed)
        .end(),
    );
  const capture = await proxy.stop();
  expect((await tlsLines(capture)).map(({ step }) => step)).toEqual(Array(20).fill('established'));
  expect(await errorRules(capture)).toEqual([]);
});

test.for([
  ["Kaftap's own", ['--ca', ca.pem], undefined],
  ['relayed', [], { ca }],
] as const)(
  'a port forward that loses its broker is not taken for a plaintext listener: %s TLS',
  async ([, flags, tls], { onTestFinished }) => {
    let up = true;
    const forward = await startFront((near) => {
      if (!up) return void near.once('data', () => near.destroy());
      const far = connect(portOf(lab.address('ssl')), '127.0.0.1');
      near.pipe(far.on('error', () => near.destroy())).pipe(near);
    }, onTestFinished);
    const proxy = await startProxy(forward, [...flags]);
    onTestFinished(() => proxy.dispose());

    const job = { bootstrap: proxy.address, tls, action: metadata };
    expect((await runClient('kcat', job)).error).toBeUndefined();
    up = false;
    expect((await runClient('kcat', { ...job, timeoutMs: 2000 })).ok).toBe(false);
    expect(await errorRules(await proxy.stop())).toEqual([]);
  },
);

describe.concurrent('without TLS of its own, Kaftap', () => {
  test('relays TLS, reads its handshake, and says that the client will leave', async ({ proxyTo }) => {
    const proxy = await proxyTo('tls12');
    const result = await runClient('kafkajs', { bootstrap: proxy.address, tls: { ca }, action: metadata });
    expect(result.brokers.toSorted()).toEqual(lab.addresses('tls12').toSorted());
    const capture = await proxy.stop();
    expect(capture.output).toContain('dial the brokers directly');
    expect((await tlsLines(capture)).find(({ step }) => step === 'certificate')).toMatchObject({
      leg: 'relayed',
      chain: [{ names: ['localhost', '127.0.0.1', '::1'] }, { subject: 'CN=Kaftap lab CA' }],
    });
  });

  test.for(['java', 'kcat'] as const)(
    'carries Kerberos from %s with --keep-hosts',
    async (name, { proxyTo }) => {
      const proxy = await proxyTo('kerberos', ['--keep-hosts']);
      const result = await runClient(name, {
        bootstrap: await proxy.printed(/(?<=Point clients at )localhost:\d+(?=\.)/),
        login: { mechanism: 'GSSAPI', kerberos: lab.description.kerberos },
        action: [metadata, { kind: 'produce', topic: await lab.createTopic(), count: 3 }],
      });
      expect([result.error, result.produced]).toEqual([undefined, 3]);
      expect(distinct(result.brokers, (address) => address.split(':')[0])).toEqual(['localhost']);
      const capture = await proxy.stop();
      expect(framesOf(capture, 'Produce', 'request')).not.toEqual([]);
      expect(await errorRules(capture)).toEqual([]);
    },
  );
});
