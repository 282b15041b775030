// A check passes if and only if the file's own client does, and it asks for a token as that client does.
import { verify } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, test } from 'vitest';
import { Check } from '../../main/check/check.ts';
import { importConfigs, loadConfig } from '../../main/check/import-config.ts';
import { configNotes } from '../../main/check/plan.ts';
import { Recording } from '../../main/engine/recording.ts';
import { UserError } from '../../shared/user-error.ts';
import { pythonWith } from '../lab/clients/python.ts';
import { compileJava, javaProperties, QUICK_JVM } from '../lab/java.ts';
import { strimziClassPath } from '../lab/jvm/programs.ts';
import { run } from '../lab/processes.ts';
import { lab } from './fixtures.ts';
import { javaMatrix, librdkafkaMatrix, makeStores } from './parity-matrix.ts';

const ENDPOINT = 'sasl.oauthbearer.token.endpoint.url';
const { broker, client } = lab.certificates;
const folder = mkdtempSync(join(tmpdir(), 'kaftap-parity-'));
const around = { folder, endpoint: '', secureEndpoint: '' };
/** The latest token request under each path. */
const requests = new Map();
let issued: string;

/** A signed assertion differs each time, so it is reduced to its claims and whether its signature holds. */
function comparable(value) {
  if (!value.startsWith('eyJ')) return value;
  const [header, payload, signature] = value.split('.');
  const parsed = (part) => JSON.parse(Buffer.from(part, 'base64url').toString());
  const { iat, exp, nbf, jti, ...claims } = parsed(payload);
  const key = readFileSync(client.certificate);
  const signed = verify(
    'sha256',
    Buffer.from(`${header}.${payload}`),
    key,
    Buffer.from(signature, 'base64url'),
  );
  return { header: parsed(header), claims, life: exp - iat, early: iat - nbf, jti: typeof jti, signed };
}

async function answer(request, response) {
  const form = [...new URLSearchParams(await text(request))].map(([name, value]) => [
    name,
    comparable(value),
  ]);
  const { authorization, 'content-type': type } = request.headers;
  requests.set(request.url, { authorization, type, form: Object.fromEntries(form) });
  response.setHeader('content-type', 'application/json').end(issued);
}

const servers = [
  http.createServer(answer),
  https.createServer({ cert: readFileSync(broker.certificate), key: readFileSync(broker.key) }, answer),
];

beforeAll(async () => {
  const { id, secret } = lab.oauthClients.service;
  const body = new URLSearchParams({
    grant_type: 'client_credentials',
    client_id: id,
    client_secret: secret,
  });
  issued = await (await fetch(lab.description.oauth.tokenEndpoint, { method: 'POST', body })).text();
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  around.endpoint = `http://127.0.0.1:${servers[0].address().port}`;
  around.secureEndpoint = `https://127.0.0.1:${servers[1].address().port}`;
  await makeStores(folder);
});

afterAll(() => {
  for (const server of servers) server.close();
  rmSync(folder, { recursive: true });
});

/** What `kaftap check --config FILE --yes` does, without a process for each file. */
async function checked(path, format) {
  const [config] = importConfigs(loadConfig(path), { format });
  const error = config.problems.find(({ severity }) => severity === 'error');
  if (error) return { ok: false, summary: error.message };
  const { login, secret, tokenDetails, tlsFiles: files } = config;
  const proxy = { ...config.tls, target: config.target, listen: '127.0.0.1:0' };
  let recording: Recording | undefined;
  try {
    const plan = { proxy, files, login, secret, tokenDetails, config: configNotes(config) };
    const check = new Check(plan, { changed() {} });
    const relayThread = new URL('../../dist/relay-thread.js', import.meta.url);
    recording = await Recording.start(proxy, { relayThread, tlsFiles: files, changed() {} });
    await check.run(recording);
    return check.report.verdict;
  } catch (refusal) {
    if (refusal instanceof UserError) return { ok: false, summary: refusal.message };
    throw refusal;
  } finally {
    await recording?.close();
  }
}

async function compare(expect, format, matrix, write, runClient) {
  const files = matrix.map((given, index) => {
    const url = `/${format}-${index}`;
    const settings = Object.fromEntries(
      Object.entries(given)
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => [key, value.replace(/https?:\/\/127\.0\.0\.1:\d+/, `$&${url}`)]),
    );
    writeFileSync(folder + url, write(settings));
    return { url, path: folder + url, settings };
  });
  const verdicts = (await runClient(files)).match(/(?<=^verdict ).*/gm);
  expect(verdicts).toHaveLength(files.length);
  const working = verdicts.filter((verdict) => verdict === 'ok').length;
  expect(Math.min(working, files.length - working)).toBeGreaterThan(files.length / 5);

  let [compared, excused] = [0, 0];
  for (const [index, { url, path, settings }] of files.entries()) {
    const theirs = requests.get(url);
    requests.delete(url);
    const { ok, summary } = await checked(path, format);
    const shown = JSON.stringify(settings, (_, value) => value.replace?.(/\n.*/s, '…') ?? value);
    const about = `${shown}\nThe client: ${verdicts[index]}\nKaftap: ${summary}\n`;
    // The JVM options that allow endpoints and files are set here, so they excuse no disagreement.
    const unjudged = ok && /cannot judge.* (ssl|sasl|https)\./.test(summary);
    if (unjudged) excused++;
    else expect.soft(ok, about).toBe(verdicts[index] === 'ok');
    if (verdicts[index] !== 'ok' || !theirs) continue;
    expect.soft(requests.get(url), about).toEqual(theirs);
    compared++;
  }
  expect(compared).toBeGreaterThan(5);
  expect(excused).toBeLessThan(5);
}

test.concurrent('the Java client and the check agree on every file', { timeout: 180_000 }, ({ expect }) =>
  compare(expect, 'java', javaMatrix(around), javaProperties, async (files) => {
    const classPath = await compileJava(new URL('../lab/oracle/ClientVerdicts.java', import.meta.url));
    const allowed = '-Dorg.apache.kafka.sasl.oauthbearer.allowed';
    const readable = [client.key, ...readdirSync(folder).map((name) => join(folder, name))];
    return run('java', [
      ...QUICK_JVM,
      `${allowed}.urls=${files.flatMap(({ settings }) => settings[ENDPOINT] ?? [])}`,
      `${allowed}.files=${readable}`,
      ...[
        '-cp',
        classPath + delimiter + (await strimziClassPath()),
        'ClientVerdicts',
        ...files.map(({ path }) => path),
      ],
    ]);
  }),
);

test.concurrent('librdkafka and the check agree on every file', { timeout: 180_000 }, ({ expect }) =>
  compare(
    expect,
    'librdkafka',
    librdkafkaMatrix(around),
    (settings) =>
      Object.entries(settings)
        .map((pair) => `${pair.join('=')}\n`)
        .join(''),
    async (files) =>
      run(await pythonWith('confluent-kafka'), [
        fileURLToPath(new URL('../lab/oracle/client_verdicts.py', import.meta.url)),
        ...files.map(({ path }) => path),
      ]),
  ),
);
