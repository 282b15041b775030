import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { recordValues, runClient } from '../lab/clients/clients.ts';
import { unsecuredToken } from '../lab/users.ts';
import { expectLoginsAlike } from './alike.ts';
import {
  closedPortsIn,
  distinct,
  expectAllDecoded,
  expectNoSecret,
  framesOf,
  lab,
  roundTrip,
  test,
} from './fixtures.ts';

const { alice } = lab.users;
const WRONG_PASSWORD = 'not-the-lab-secret';
const BROKER_TEXT = /Invalid username or password|invalid credentials/;

const CLIENTS = [
  { client: 'kafkajs', mechanisms: ['PLAIN', 'SCRAM-SHA-256'], raw: false, refusal: BROKER_TEXT },
  {
    client: 'kafka-python-2.0.2',
    mechanisms: ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'],
    raw: true,
    refusal: /NoBrokersAvailable/,
  },
  { client: 'kafka-python', mechanisms: ['SCRAM-SHA-512'], raw: false, refusal: /Unable to bootstrap/ },
  { client: 'confluent-kafka', mechanisms: ['PLAIN', 'SCRAM-SHA-512'], raw: false, refusal: BROKER_TEXT },
  { client: 'confluent-kafka-2.3', mechanisms: ['PLAIN'], raw: false, refusal: BROKER_TEXT },
  { client: 'java', mechanisms: ['PLAIN', 'SCRAM-SHA-512'], raw: false, refusal: BROKER_TEXT },
  { client: 'kcat', mechanisms: ['PLAIN'], raw: false, refusal: BROKER_TEXT },
] as const;

describe.concurrent.each(CLIENTS)('$client', ({ client, mechanisms, raw, refusal }) => {
  test.for(mechanisms)(
    'logs in with %s, produces and consumes in a group',
    async (mechanism, { proxyTo }) => {
      const proxy = await proxyTo('saslUnreachable');
      const login = { mechanism, ...alice };
      const result = await runClient(client, {
        bootstrap: proxy.address,
        login,
        action: await roundTrip(12),
      });
      expect(result.error).toBeUndefined();
      expect(result.consumed.sort()).toEqual(recordValues(12).sort());
      expect(closedPortsIn(result.log, 'saslUnreachable')).toEqual([]);

      const capture = await proxy.stop();
      expectAllDecoded(capture);
      expect(distinct(capture.frames, ({ api }) => api)).toEqual(
        expect.arrayContaining(['Produce', 'FindCoordinator', 'JoinGroup', 'Fetch', 'OffsetCommit']),
      );
      const rawFrames = capture.frames.filter(({ labels }) => labels.includes('raw-sasl'));
      expect(rawFrames).toEqual(raw ? framesOf(capture, 'SaslAuthenticate') : []);
      expect(framesOf(capture, 'SaslAuthenticate')[0].sasl).toMatchObject({ mechanism, user: 'alice' });
      // Records can be found in the file, so a password could be too.
      expect(readFileSync(capture.file).includes('record-11-')).toBe(true);
      expectNoSecret(capture, alice.password);
      await expectLoginsAlike(capture.file);
    },
  );

  test.for(mechanisms)('is refused with a wrong %s password', async (mechanism, { proxyTo }) => {
    const proxy = await proxyTo('sasl');
    const result = await runClient(client, {
      bootstrap: proxy.address,
      login: { mechanism, username: alice.username, password: WRONG_PASSWORD },
      action: { kind: 'metadata' },
      // The others stop at the first refusal.
      timeoutMs: /kafka-python|kcat/.test(client) ? 3000 : undefined,
    });
    expect(result.error).toMatch(refusal);

    const capture = await proxy.stop();
    expectAllDecoded(capture);
    if (raw) expect(capture.closes[0]).toMatchObject({ connection: 1, by: 'broker' });
    const errors = framesOf(capture, 'SaslAuthenticate').flatMap((frame) => frame.errors);
    expect([...new Set(errors)]).toEqual(raw ? [] : ['SASL_AUTHENTICATION_FAILED']);
    expect(framesOf(capture, 'Metadata', 'response')).toEqual([]);
    expectNoSecret(capture, WRONG_PASSWORD);
  });
});

describe.concurrent('other logins', () => {
  test.for(['kcat', 'confluent-kafka-2.3'] as const)(
    '%s, which doubles its SCRAM nonce, is refused with and without Kaftap',
    async (client, { proxyTo }) => {
      const proxy = await proxyTo('sasl');
      const login = { mechanism: 'SCRAM-SHA-256', ...alice } as const;
      const results = await Promise.all(
        [lab.address('sasl'), proxy.address].map((bootstrap) =>
          runClient(client, { bootstrap, login, action: { kind: 'metadata' }, timeoutMs: 3000 }),
        ),
      );
      for (const { error } of results) expect(error).toMatch(/invalid credentials/);
      expectAllDecoded(await proxy.stop());
    },
  );

  test.for(['kafkajs', 'kafka-python-2.0.2', 'confluent-kafka'] as const)(
    '%s logs in with a signed token, which is not kept',
    async (client, { proxyTo }) => {
      const proxy = await proxyTo('oidc');
      const token = await lab.signedToken();
      const login = { mechanism: 'OAUTHBEARER', token } as const;
      const result = await runClient(client, {
        bootstrap: proxy.address,
        login,
        action: { kind: 'metadata' },
      });
      expect(result.error).toBeUndefined();
      const capture = await proxy.stop();
      expectAllDecoded(capture);
      expectNoSecret(capture, token.split('.')[2]);
    },
  );

  test.for([
    ['java', 'known'],
    ['java', 'legacy-sasl'],
    ['kcat', 'known'],
    ['kcat', 'legacy-sasl'],
  ] as const)('%s logs in with Kerberos under --versions %s', async ([client, versions], { proxyTo }) => {
    // The service principal holds the host name that the client dials.
    const proxy = await proxyTo('kerberos', ['--versions', versions, '--advertise-host', 'localhost']);
    const result = await runClient(client, {
      bootstrap: proxy.address.replace('127.0.0.1', 'localhost'),
      login: { mechanism: 'GSSAPI', kerberos: lab.description.kerberos },
      action: { kind: 'metadata' },
    });
    expect(result.error).toBeUndefined();
    const capture = await proxy.stop();
    expectAllDecoded(capture);
    const tokens = framesOf(capture, 'SaslAuthenticate');
    expect(distinct(tokens, ({ labels }) => labels.includes('raw-sasl'))).toEqual([
      versions === 'legacy-sasl',
    ]);
  });

  test('Java logs in again on the same connection when its session is short', async ({ proxyTo }) => {
    const proxy = await proxyTo('reauth');
    const token = unsecuredToken();
    const result = await runClient('java', {
      bootstrap: proxy.address,
      login: { mechanism: 'OAUTHBEARER', token },
      action: { kind: 'hold', durationMs: 7500 },
    });
    expect(result.error).toBeUndefined();
    const capture = await proxy.stop();
    expectAllDecoded(capture);
    const again = capture.frames.filter(({ labels }) => labels.includes('reauth'));
    expect(distinct(again, ({ api }) => api)).toEqual(['SaslAuthenticate', 'SaslHandshake']);
    expectNoSecret(capture, token);
  });
});
