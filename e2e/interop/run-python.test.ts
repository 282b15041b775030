// `kaftap run` on unchanged Python programs. They are in python/.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { jsonMessage } from '../../shared/hooks/framing.ts';
import { condaPython } from '../lab/clients/conda-python.ts';
import { kafkaPythonSettings } from '../lab/clients/native-settings.ts';
import { pythonWith } from '../lab/clients/python.ts';
import { CLI, diagnoseCapture, runKaftap, showCapture } from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { startProcess } from '../lab/processes.ts';
import { unsecuredToken } from '../lab/users.ts';
import {
  distinct,
  expectAllDecoded,
  expectMissingWhileStopped,
  expectNoSecret,
  framesOf,
  lab,
} from './fixtures.ts';

const [oldest, recent, withRawSasl] = await Promise.all([
  condaPython('3.8'),
  condaPython('3.15'),
  pythonWith('kafka-python-2.0.2'),
]);

const folder = mkdtempSync(join(tmpdir(), 'kaftap-python-'));
afterAll(() => rmSync(folder, { recursive: true }));

const cwd = fileURLToPath(new URL('python/', import.meta.url));
const ENV = { PYTHONPYCACHEPREFIX: join(folder, 'bytecode') };
const { ca, unrelatedCa, client: identity, broker: serverIdentity } = lab.certificates;
const closedAddress = lab.routes('unreachable')[0].split('=')[0];

/** kafka-python retries a failure until this has passed. One attempt must fit in it, even on a busy machine. */
const GIVE_UP_MS = 6000;

const newCapture = () => join(folder, `${uniqueName('run')}.kaftap`);

function alone([command, ...args], env = {}) {
  return startProcess(command, args, { cwd, env: { ...ENV, ...env }, timeoutMs: 100_000 }).ended;
}

async function underKaftap(command, env = {}, file = newCapture()) {
  const options = { cwd, env: { ...ENV, ...env }, timeoutMs: 100_000 };
  const result = await runKaftap(['run', '--write', file, '--', ...command], options);
  const capture = await showCapture(file);
  const lines = capture.output.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
  return { ...result, capture, events: (type) => lines.filter((line) => line.type === type) };
}

/** Kaftap adds its own lines to standard error, after the program's. */
async function unchanged(command, env = {}, stablePart = (stdout) => stdout) {
  const [expected, run] = await Promise.all([alone(command, env), underKaftap(command, env)]);
  expect([run.code, stablePart(run.stdout)]).toEqual([expected.code, stablePart(expected.stdout)]);
  expect(run.stderr).toContain(expected.stderr);
  expect(run.stderr).not.toContain('kaftap_hook');
  return run;
}

function settings(listener, job, patienceMs) {
  const bootstrap = listener.includes(':') ? listener : lab.address(listener);
  return JSON.stringify({ ...kafkaPythonSettings({ bootstrap, ...job }), patience_ms: patienceMs });
}

const clientIds = (capture) =>
  distinct(framesOf(capture, 'ApiVersions', 'request'), (frame) => frame.clientId);

describe.concurrent.each([
  ['kafka-python 2.0.2', withRawSasl, 'kafka'],
  ['kafka-python 2.2 under gevent on Python 3.8', oldest, 'gevent'],
  ['kafka-python 3', recent, 'kafka'],
  ['aiokafka on Python 3.8', oldest, 'aiokafka'],
  ['aiokafka', recent, 'aiokafka'],
  ['aiokafka on uvloop', recent, 'uvloop'],
])('%s', (_, python, library) => {
  const login = { mechanism: 'SCRAM-SHA-512', ...lab.users.alice };

  test('produces and consumes over SASL_SSL, mTLS and plaintext', async () => {
    const byName = lab.address('saslSsl').replace('127.0.0.1', 'localhost');
    const jobs = [
      settings(byName, { clientId: 'sasl-ssl', login, tls: { ca } }, 60_000),
      settings('mtls', { clientId: 'mtls', tls: { ca, identity } }, 60_000),
      settings('plaintext', { clientId: 'plaintext' }, 60_000),
    ];
    const run = await unchanged([python, 'orders.py', library, await lab.createTopic(), ...jobs]);
    expect(run).toMatchObject({ code: 0, stdout: 'read [5, 6, 900000]\n'.repeat(3) });

    const { capture } = run;
    expectAllDecoded(capture);
    expectNoSecret(capture, login.password);
    expect((await diagnoseCapture(capture.file)).filter(({ severity }) => severity === 'error')).toEqual([]);
    for (const [api, direction] of [
      ['Produce', 'request'],
      ['Fetch', 'response'],
    ]) {
      const large = framesOf(capture, api, direction).filter(({ size }) => size > 900_000);
      expect(distinct(large, (frame) => frame.clientId)).toEqual(['mtls', 'plaintext', 'sasl-ssl']);
    }
    expect(run.events('open').map((open) => open.broker)).toContain(byName);
    expect(distinct(run.events('open'), (open) => open.process.name)).toEqual(['orders.py']);
    expect(distinct(capture.closes, (close) => close.by)).toEqual(['client']);
  });

  test('fails as it does alone, and each failure gets its finding', async () => {
    const jobs = [
      settings('saslSsl', { login: { ...login, password: 'not-her-password' }, tls: { ca } }, GIVE_UP_MS),
      settings('ssl', { tls: { ca: unrelatedCa } }, GIVE_UP_MS),
      settings('plaintext', { tls: { ca } }, GIVE_UP_MS),
      settings(closedAddress, {}, GIVE_UP_MS),
      settings('mtls', { tls: { ca } }, GIVE_UP_MS),
    ];
    // With or without Kaftap, the last exception depends on whether the client writes before the broker closes.
    const stablePart = (stdout) => stdout.replace(/\w+\n$/, '');
    const run = await unchanged([python, 'orders.py', library, 'never-reached', ...jobs], {}, stablePart);
    expect(run.code).toBe(3);
    expect(run.stdout).toMatch(/^(failed: \w+\n){5}$/);

    const findings = await diagnoseCapture(run.capture.file);
    const errors = findings.filter(({ severity }) => severity === 'error');
    expect(distinct(errors, (finding) => finding.rule)).toEqual([
      'broker-unreachable',
      'scram-wrong-password',
      'tls-client-certificate',
      'tls-to-plaintext',
      'tls-untrusted-chain',
    ]);
    expect(errors.find(({ rule }) => rule === 'tls-untrusted-chain').certainty).toBe('certain');
    const distrust = run.events('tls').find(({ cause }) => cause === 'untrusted');
    expect(distrust.message).toContain('CERTIFICATE_VERIFY_FAILED');
    // Python 3.8 does not give the chain of a failed handshake.
    expect(distrust.chain?.length).toBe(python === oldest ? undefined : 2);
    expectNoSecret(run.capture, 'not-her-password');
  });
});

describe.concurrent('the Python hook', () => {
  test('follows pytest into subprocesses, forks and daemons, and knows a client by its first bytes', async () => {
    const command = [recent, '-m', 'pytest', '-q', '-p', 'no:cacheprovider', 'children.py'];
    const run = await underKaftap(command, { BROKER: lab.address('plaintext') });
    expect(run.stdout).toContain('5 passed');
    expectAllDecoded(run.capture);
    const processOf = (clientId) =>
      run.capture.frames
        .filter((frame) => frame.clientId === clientId && frame.direction === 'response')
        .map((frame) => run.events('open').find((open) => open.connection === frame.connection).process);
    expect(processOf('parent').map(({ name }) => name)).toEqual(Array(6).fill('pytest'));
    const all = ['parent', 'subprocess', 'fork', 'spawn', 'forkserver', 'daemon'];
    expect(new Set(all.map((clientId) => processOf(clientId)[0].pid)).size).toBe(all.length);
    expectNoSecret(run.capture, 'ask_versions');
  });

  test.each([true, false])('leaves the interpreter as it was (own sitecustomize: %s)', async (own) => {
    const site = join(folder, `site-${own}`);
    mkdirSync(site);
    if (own) writeFileSync(join(site, 'sitecustomize.py'), 'OWNER = "the program"\n');
    const command = [recent, '-X', 'dev', 'surroundings.py', closedAddress.split(':')[1]];
    const run = await unchanged(command, { PYTHONPATH: site });
    expect(run.stdout).toContain(own ? 'the program' : 'no sitecustomize');
    expect(run.stderr).toContain('ConnectionRefusedError');
    expect(run.stderr).not.toContain('Warning');
    expect(run.events('open')).toEqual([]);
  });

  /** Stands in for Kaftap, to see every byte that leaves the process. */
  async function sentToListener(command, welcomeToken) {
    const chunks = [];
    const server = createServer((socket) => {
      socket.on('data', (chunk) => chunks.push(chunk)).on('error', () => {});
      socket.write(jsonMessage({ type: 'welcome', token: welcomeToken }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const file = join(folder, uniqueName('channel'));
    writeFileSync(file, `${server.address().port} hook-token kaftap-token\n`);
    const result = await alone(command, {
      KAFTAP_HOOK: file,
      PYTHONPATH: join(dirname(CLI), 'hooks', 'python'),
    });
    await once(server.close(), 'close');
    expect(result).toEqual({ code: 0, stdout: 'done\n', stderr: '' });
    return Buffer.concat(chunks).toString('latin1');
  }

  const otherTraffic = () => [
    ...[recent, 'other_traffic.py', lab.address('sasl')],
    ...[ca.pem, serverIdentity.certificate, serverIdentity.key, unsecuredToken()],
  ];

  test('sends nothing of HTTP, HTTPS, PostgreSQL and ZooKeeper, even from a token provider', async () => {
    const sent = await sentToListener(otherTraffic(), 'kaftap-token');
    expect(sent).toContain('the-kafka-client');
    expect(sent).not.toContain('private');
    const dialled = [...sent.matchAll(/"type": "open".*?"port": (\d+)/g)].map(
      ([, port]) => `127.0.0.1:${port}`,
    );
    expect(lab.addresses('sasl')).toEqual(expect.arrayContaining(dialled));
    expect(dialled).not.toEqual([]);
  });

  test('says only hello to a listener that does not know the token', async () => {
    expect(await sentToListener(otherTraffic(), 'a-guess')).toMatch(
      /^.{5}\{"type":"hello"[^{}]*\}(.{5}\{"type":"queued"\})?$/s,
    );
  });

  test('shows as missing if Kaftap is stopped for its whole life', () =>
    expectMissingWhileStopped([recent, 'orders.py', 'kafka', 'none', settings(closedAddress, {}, 500)], {
      cwd,
      env: ENV,
    }));

  test('costs only a gap while Kaftap is stopped', async () => {
    const file = newCapture();
    const run = await underKaftap(
      [recent, 'outlive.py', lab.address('plaintext'), 'SIGSTOP', file],
      {},
      file,
    );
    expect(run).toMatchObject({ code: 0, stdout: 'done\n' });
    expect(clientIds(run.capture)).toEqual(['before', 'caught-up', 'meanwhile']);
    expect(run.events('gap')).not.toEqual([]);
  });

  test('lets the program go on when Kaftap is killed', async () => {
    const kaftap = [
      process.execPath,
      CLI,
      'run',
      '--',
      recent,
      'outlive.py',
      lab.address('plaintext'),
      'SIGKILL',
    ];
    // The pipe keeps the shell waiting for the program, which outlives Kaftap.
    const { stdout } = await alone(['sh', '-c', '"$@" 2>&1 | cat', 'sh', ...kaftap], { TMPDIR: folder });
    expect(stdout).toBe('done\n');
  });
});
