import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { runKaftap } from '../lab/kaftap-cli.ts';
import {
  produceWithSchemas,
  REGISTRY_LOGIN,
  SCHEMA_FILES,
  SENT_VALUES,
  startRegistry,
} from '../lab/registry/registry.ts';
import { expectNoSecret, lab, test } from './fixtures.ts';

const { user, secret } = REGISTRY_LOGIN;

async function show(file: string, args: string[] = [], env = {}) {
  const { stdout, stderr, code } = await runKaftap(['show', file, '--records', '--json', ...args], { env });
  expect(code, stderr).toBe(0);
  expect(stdout + stderr).not.toContain(secret);
  const lines = stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
  const records = Object.fromEntries(
    lines.filter(({ type }) => type === 'record').map((record) => [record.headers[0].valueText, record]),
  );
  return { records, stderr };
}

function expectDecoded({ records }: Awaited<ReturnType<typeof show>>) {
  for (const [name, sent] of Object.entries(SENT_VALUES)) {
    expect(records[name].valueDecoded, `${name}: ${records[name].valueProblem}`).toEqual(sent);
    expect(records[name]).toMatchObject({ keyDecoded: 'k1', keySchemaId: expect.any(Number) });
  }
  expect(records.timestamp).not.toHaveProperty('valueSchemaId');
}

test("records of confluent-kafka's serializers decode to what was sent", async ({ proxyTo }) => {
  const folder = mkdtempSync(join(tmpdir(), 'kaftap-schemas-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [registry, topic] = await Promise.all([startRegistry(), lab.createTopic('schemas')]);
  onTestFinished(async () => void (await registry.stop()));
  const [secretFile, config] = [join(folder, 'secret'), join(folder, 'client.properties')];
  writeFileSync(secretFile, `${secret}\n`);
  writeFileSync(
    config,
    `bootstrap.servers=localhost:9092\nschema.registry.url=${registry.url}\nbasic.auth.user.info=${user}:${secret}\n`,
  );
  const named = ['--schema-registry', registry.url, '--schema-registry-user', user];
  const proxies = await Promise.all([
    proxyTo('plaintext'),
    proxyTo('plaintext', [...named, '--schema-registry-secret-file', secretFile]),
  ]);
  await Promise.all(proxies.map(({ address }) => produceWithSchemas(address, topic, registry.url)));
  const [bare, recorded] = await Promise.all([proxies[0].stop(), proxies[1].stop()]);
  expectNoSecret(recorded, secret, `${user}:${secret}`);

  expectDecoded(await show(bare.file, named, { KAFTAP_REGISTRY_SECRET: secret }));
  expectDecoded(await show(bare.file, ['--config', config]));
  const refused = await show(bare.file, ['--schema-registry', registry.url]);
  expect(refused.stderr).toContain('needs a login (HTTP 401)');
  expect(refused.records.avro.valueProblem).toContain('HTTP 401');
  await registry.stop();

  expectDecoded(await show(recorded.file));
  const found = await show(recorded.file, ['--filter', 'value.total.cents == 1250']);
  expect(Object.keys(found.records)).toEqual(['protobuf', 'protobuf-text']);

  const { records: unaided } = await show(bare.file);
  expect(unaided.avro).not.toHaveProperty('valueDecoded');
  expect(unaided.avro).not.toHaveProperty('keySchemaId');
  expect(unaided['bare-protobuf'].valueDecoded).toMatchObject({ 2: 'Zoë', 3: { 1: 'EUR', 2: 1250 } });

  const { records: local } = await show(
    bare.file,
    SCHEMA_FILES.flatMap((file) => ['--schema', file]),
  );
  for (const name of ['avro', 'protobuf'] as const)
    for (const record of [local[name], local[`bare-${name}`]])
      expect(record.valueDecoded).toEqual(SENT_VALUES[name]);
  expect(local['protobuf-nested'].valueDecoded).toEqual(SENT_VALUES['protobuf-nested']);

  for (const [at, flags] of [['--records'], ['--anonymize'], []].entries()) {
    const to = join(folder, `${at}.kaftap`);
    expect((await runKaftap(['export', recorded.file, '--to', to, ...flags])).code).toBe(0);
    if (flags[0] === '--records') expectDecoded(await show(to));
    else expect(readFileSync(to, 'latin1')).not.toMatch(/"schema"|Invoice/);
  }
});
