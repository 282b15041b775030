// Healthy password logins, raw and wrapped, are held alike in logins.test.ts and versions.test.ts.
import { copyFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { type ClientName, type Login, runClient } from '../lab/clients/clients.ts';
import { runKaftap } from '../lab/kaftap-cli.ts';
import { expectLoginsAlike } from './alike.ts';
import { framesOf, lab, test } from './fixtures.ts';

const { alice } = lab.users;
const { kerberos } = lab.description;
const metadata = { kind: 'metadata' } as const;

async function logIn(client: ClientName, bootstrap: string, login: Login, works = true): Promise<void> {
  const timeoutMs = works || client === 'java' ? undefined : 3000;
  const { ok, error } = await runClient(client, {
    bootstrap,
    clientId: 'orders',
    login,
    action: metadata,
    timeoutMs,
  });
  expect(ok, error).toBe(works);
}

async function diffJson(...args: string[]) {
  const { code, stdout } = await runKaftap(['diff', ...args, '--json']);
  return {
    code,
    lines: stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
  };
}

describe.concurrent('two healthy logins show no difference', () => {
  test.for([
    ['kafkajs', 'known'],
    ['kafka-python-2.0.2', 'known'],
    ['kafka-python', 'known'],
    ['confluent-kafka', 'known'],
    ['confluent-kafka', 'legacy-sasl'],
    ['java', 'known'],
  ] as const)(
    '%s with a new token each time, under --versions %s',
    async ([client, versions], { proxyTo }) => {
      const proxy = await proxyTo('oidc', ['--versions', versions]);
      for (const _ of [1, 2])
        await logIn(client, proxy.address, { mechanism: 'OAUTHBEARER', token: await lab.signedToken() });
      await expectLoginsAlike((await proxy.stop()).file);
    },
  );

  test.for([
    ['java', 'known'],
    ['java', 'legacy-sasl'],
    ['kcat', 'known'],
    ['kcat', 'legacy-sasl'],
  ] as const)('%s with Kerberos, under --versions %s', async ([client, versions], { proxyTo }) => {
    const proxy = await proxyTo('kerberos', ['--versions', versions, '--advertise-host', 'localhost']);
    const { error } = await runClient(client, {
      bootstrap: proxy.address.replace('127.0.0.1', 'localhost'),
      clientId: 'orders',
      login: { mechanism: 'GSSAPI', kerberos },
      action: [metadata, metadata],
    });
    expect(error).toBeUndefined();
    await expectLoginsAlike((await proxy.stop()).file);
  });
});

describe.concurrent('a failing login against a working one', () => {
  test('a wrong PLAIN password is the one thing that differs before the outcomes part', async ({
    proxyTo,
  }) => {
    const proxy = await proxyTo('sasl');
    await logIn('kafkajs', proxy.address, { mechanism: 'PLAIN', ...alice });
    await logIn(
      'kafkajs',
      proxy.address,
      { mechanism: 'PLAIN', ...alice, password: 'alice-lab-secreT' },
      false,
    );
    const { code, lines } = await diffJson((await proxy.stop()).file);
    expect(code).toBe(1);
    expect(lines.slice(0, 2)).toMatchObject([
      { type: 'difference', step: 'Credentials', path: 'Password' },
      { step: 'Login result', path: '', outcomesPart: true },
    ]);
  });

  test('a token for another audience', async ({ proxyTo }) => {
    const proxy = await proxyTo('oidc');
    for (const client of [lab.oauthClients.service, lab.oauthClients.wrongAudience]) {
      const login = { mechanism: 'OAUTHBEARER', token: await lab.signedToken(client) } as const;
      await logIn('confluent-kafka', proxy.address, login, client === lab.oauthClients.service);
    }
    const { lines } = await diffJson((await proxy.stop()).file);
    expect(lines).toContainEqual(expect.objectContaining({ path: 'Claims.aud', left: 'kafka' }));
    expect(lines.filter((line) => line.outcomesPart)).toMatchObject([{ step: 'Login result' }]);
  });

  test('a Kerberos ticket that the broker cannot read', async ({ proxyTo }) => {
    const proxy = await proxyTo('kerberos', ['--advertise-host', 'localhost']);
    const bootstrap = proxy.address.replace('127.0.0.1', 'localhost');
    await logIn('kcat', bootstrap, { mechanism: 'GSSAPI', kerberos });
    await logIn(
      'kcat',
      bootstrap,
      { mechanism: 'GSSAPI', kerberos, serviceName: kerberos.staleServiceName },
      false,
    );
    const { lines } = await diffJson((await proxy.stop()).file);
    expect(lines[0]).toMatchObject({
      step: 'Kerberos ticket',
      path: 'Service',
      left: 'kafka',
      right: 'stale',
    });
    expect(lines.filter((line) => line.outcomesPart)).toMatchObject([{ step: 'Ticket accepted' }]);
  });

  test('across captures, with raw SCRAM on one side', async ({ proxyTo }) => {
    const [good, bad] = await Promise.all([proxyTo('sasl'), proxyTo('sasl')]);
    await logIn('confluent-kafka', good.address, { mechanism: 'SCRAM-SHA-256', ...alice });
    await logIn('confluent-kafka', bad.address, { mechanism: 'SCRAM-SHA-256', ...alice });
    await logIn(
      'kafka-python-2.0.2',
      bad.address,
      { mechanism: 'SCRAM-SHA-512', ...alice, password: 'wrong' },
      false,
    );
    const [working, failing] = await Promise.all([good.stop(), bad.stop()]);

    const { code, lines } = await diffJson(working.file, failing.file);
    expect(code).toBe(1);
    expect(lines).toContainEqual(
      expect.objectContaining({
        step: 'SaslHandshake',
        path: 'Mechanism',
        left: 'SCRAM-SHA-256',
        right: 'SCRAM-SHA-512',
      }),
    );
    expect(lines.filter((line) => line.outcomesPart)).toMatchObject([
      { step: 'Server final', right: 'broker closed, no reply' },
    ]);

    const oddlyNamed = join(dirname(working.file), 'ticket #2@3');
    copyFileSync(working.file, oddlyNamed);
    expect(await diffJson(oddlyNamed, `${failing.file}#1`)).toEqual({ code: 0, lines: [] });
    expect(await diffJson('--versions', working.file, failing.file)).toEqual({ code: 0, lines: [] });
    const [{ id, changes = [] }] = framesOf(working, 'Metadata', 'response');
    expect(changes).not.toEqual([]);
    expect((await diffJson(`${working.file}@${id}`)).lines).toMatchObject(
      changes.map(({ path, from, to }) => ({ path, left: from, right: to })),
    );

    for (const [operand, message] of [
      ['#999', 'There is no connection 999'],
      ['#one', 'names no connection'],
      ['@1', 'A frame compares only with a frame'],
    ]) {
      const refusal = await runKaftap(['diff', working.file + operand, failing.file]);
      expect(refusal).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
    }
  });
});
