import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { unsecuredToken } from '../lab/users.ts';
import { lab } from './fixtures.ts';
import { at, check, file, folder, loginsIn, PASSED, WRONG } from './run-check.ts';

const { oauthClients } = lab;
const { tokenEndpoint } = lab.description.oauth;
const byOidc = ({ id, secret }, ...args) =>
  check([...at('oidc'), '--oidc-endpoint', tokenEndpoint, '--oidc-client-id', id, ...args], {
    KAFTAP_SECRET: secret,
  });

describe.concurrent('OAUTHBEARER', () => {
  test('a producer and a consumer work from one call of a callback', async () => {
    const topic = await lab.createTopic('check');
    const module = file(
      'auth.mjs',
      `let calls = 0;
      export function token() {
        if (++calls > 1) throw new Error('called again');
        console.log(process.env.TOKEN);
        return { value: process.env.TOKEN, expiresAt: Date.now() + 600_000 };
      }`,
    );
    const args = [...at('sasl'), '--oauth-callback', `${module}:token`, '--topic', topic, '--produce'];
    const result = await check(args, { TOKEN: unsecuredToken() });
    expect(result).toMatchObject(PASSED);
    expect(result.stages[0]).toMatchObject({ stage: 'token', details: { sub: 'alice' } });
    expect(result.stage('consume').summary).toBe(`Read the record back from ${topic}`);
    expect(await lab.withAdmin((admin) => admin.fetchTopicOffsets(topic))).toMatchObject([{ high: '1' }]);
  });

  test.each(['known', 'legacy-sasl'])(
    'an expired token fails by the wire, with --versions %s',
    async (versions) => {
      const token = file(
        `expired-${versions}`,
        `${unsecuredToken({ exp: Math.floor(Date.now() / 1000) - 600 })}\r\n`,
      );
      const result = await check([...at('sasl'), '--token-file', token, '--versions', versions]);
      expect(result).toMatchObject({ code: 1, failed: ['credentials'], rules: ['oauth-token-expired'] });
      expect(result.stage('credentials').details).toEqual({ status: 'invalid_token' });
    },
  );

  test('a raw login passes, though KafkaJS’s own OAUTHBEARER would crash on the reply', async () => {
    const result = await byOidc(oauthClients.service, '--versions', 'legacy-sasl');
    expect(result).toMatchObject(PASSED);
    expect(result.stage('credentials').summary).toContain('legacy raw');
  });

  test('a signed token passes, and one for another audience does not', async () => {
    expect(await byOidc(oauthClients.service)).toMatchObject(PASSED);
    expect(await byOidc(oauthClients.wrongAudience)).toMatchObject({
      code: 1,
      rules: ['oauth-token-rejected'],
    });
  });

  test('once one broker refuses, no other is tried', async () => {
    const route = `${lab.address('sasl', 2)}=${lab.address('oidc', 2)}`;
    const result = await check([...at('sasl'), '--token-env', 'TOKEN', '--route', route], {
      TOKEN: unsecuredToken(),
    });
    const brokers = result.stages.filter(({ stage }) => stage === 'broker');
    expect(brokers).toMatchObject([
      { state: 'passed' },
      { state: 'failed', error: { code: 58 } },
      { state: 'skipped' },
    ]);
    expect(loginsIn(await result.requests())).toBe(3);
  });

  test('without a token, no connection is made', async () => {
    const result = await byOidc({ ...oauthClients.service, secret: WRONG });
    expect(result.stages).toMatchObject([
      { stage: 'token', state: 'failed', summary: expect.stringContaining('HTTP 401') },
    ]);
    expect(await result.requests()).toEqual([]);
  });

  test('a short-lived token is renewed across a re-authentication', async () => {
    const result = await byOidc(oauthClients.shortLived, '--hold', '5');
    expect(result).toMatchObject(PASSED);
    const { connection } = result.stage('session');
    const tokens = (await result.requests()).filter(
      (frame) => frame.connection === connection && frame.sasl?.claims,
    );
    expect(tokens[1].labels).toContain('reauth');
    expect(tokens[1].sasl.claims.exp).toBeGreaterThan(tokens[0].sasl.claims.exp);
  });

  test('an MSK token reaches the wire, where Apache Kafka refuses it', async () => {
    const none = join(folder, 'none');
    const keys = { AWS_ACCESS_KEY_ID: 'AKIADUMMYKEY1', AWS_SECRET_ACCESS_KEY: WRONG, AWS_PROFILE: '' };
    const env = { ...keys, AWS_CONFIG_FILE: none, AWS_SHARED_CREDENTIALS_FILE: none };
    const result = await check([...at('sasl'), '--msk-iam', '--aws-region', 'eu-west-1'], env);
    expect(result).toMatchObject({ code: 1, failed: ['credentials'], rules: ['oauth-token-rejected'] });
    const { sasl } = (await result.requests()).find((frame) => frame.sasl);
    expect(sasl).toMatchObject({ tokenFormat: 'msk-iam', region: 'eu-west-1', accessKeyEnding: 'KEY1' });
  });
});
