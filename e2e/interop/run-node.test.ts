// `kaftap run` on an unchanged KafkaJS program, and its manners towards any command.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { kafkaJsSettings } from '../lab/clients/native-settings.ts';
import { CLI, diagnoseCapture, runKaftap, showCapture } from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { startProcess } from '../lab/processes.ts';
import { expectAllDecoded, expectMissingWhileStopped, expectNoSecret, framesOf, lab } from './fixtures.ts';

const folder = mkdtempSync(join(tmpdir(), 'kaftap-node-'));
afterAll(() => rmSync(folder, { recursive: true }));

const node = process.execPath;
const PROGRAM = fileURLToPath(new URL('node/orders.cjs', import.meta.url));
const { ca, unrelatedCa, client: identity } = lab.certificates;
const login = { mechanism: 'SCRAM-SHA-512', ...lab.users.alice };
const newCapture = () => join(folder, `${uniqueName('run')}.kaftap`);

function orders(listener, job, ...rest) {
  const bootstrap = listener.includes(':') ? listener : lab.address(listener);
  return [
    node,
    PROGRAM,
    JSON.stringify({ ...kafkaJsSettings({ bootstrap, ...job }), ...job.settings }),
    ...rest,
  ];
}

async function unchanged([command, ...args], options = {}) {
  const file = newCapture();
  const [alone, run] = await Promise.all([
    startProcess(command, args, options).ended,
    runKaftap(['run', '--write', file, '--', command, ...args], options),
  ]);
  expect({ code: run.code, stdout: run.stdout }).toEqual({ code: alone.code, stdout: alone.stdout });
  expect(run.stderr).toContain(alone.stderr);
  return { ...run, file };
}

describe.concurrent('KafkaJS', () => {
  test.each([
    ['SASL_SSL', 'saslSsl', { login, tls: { ca } }],
    ['mTLS on a socket of its own', 'mtls', { tls: { ca, identity }, settings: { ownSocket: true } }],
    ['plaintext', 'plaintext', {}],
  ])('produces and consumes over %s, as the child of a shell', async (_, listener, job) => {
    const run = await unchanged([
      'sh',
      '-c',
      '"$@"; echo $?',
      'sh',
      ...orders(listener, job, await lab.createTopic()),
    ]);
    expect(run.stdout).toBe('read [ 5, 900000 ]\n0\n');
    const capture = await showCapture(run.file);
    expectAllDecoded(capture);
    expectNoSecret(capture, login.password);
    expect(framesOf(capture, 'Fetch', 'response').some(({ size }) => size > 900_000)).toBe(true);
    expect(capture.output).toMatch(/"process":\{"pid":\d+,"name":"orders.cjs","runtime":"node"/);
    expect(await diagnoseCapture(run.file)).toEqual([]);
  });

  const closed = lab.routes('unreachable')[0].split('=')[0];
  test.each([
    ['scram-wrong-password', 'saslSsl', { login: { ...login, password: 'not-the-password' }, tls: { ca } }],
    ['tls-untrusted-chain', 'saslSsl', { login, tls: { ca: unrelatedCa } }],
    ['tls-untrusted-chain', 'sslExpired', { tls: { ca } }],
    ['tls-name-mismatch', 'sslWrongName', { tls: { ca } }],
    ['tls-client-certificate', 'saslMtls', { login, tls: { ca } }],
    ['plaintext-to-tls', 'ssl', {}],
    ['broker-unreachable', closed, {}],
  ])('gets %s on %s', async (rule, listener, job) => {
    const run = await unchanged(orders(listener, job));
    expect(run.code).toBe(3);
    expect(run.stderr.match(/^ERROR .*/gm)).toEqual([expect.stringContaining(`(certain) [${rule}]`)]);
    expect(readFileSync(run.file, 'latin1') + run.stderr).not.toContain('not-the-password');
  });

  test('shows as missing if Kaftap is stopped for its whole life', async () =>
    expectMissingWhileStopped(orders('plaintext', {}, await lab.createTopic())));

  test.each(['SIGKILL', 'SIGSTOP'])('goes on to its end after Kaftap gets %s', async (signal) => {
    const file = newCapture();
    const program = orders('plaintext', {}, await lab.createTopic(), '60');
    // The outer shell keeps the process group, which the lab ends with its leader.
    const script = '"$@" & echo kaftap $!; wait $!; sleep 600';
    const inner = ['sh', '-c', '"$@" & echo program $!; wait $!; echo exit $?', 'sh', ...program];
    const run = startProcess('sh', ['-c', script, 'sh', node, CLI, 'run', '--write', file, '--', ...inner], {
      env: { TMPDIR: folder },
    });
    const pidOf = async (name) => Number((await run.waitFor(new RegExp(`${name} (\\d+)\n`)))[1]);
    try {
      await run.waitFor(/connected/);
      process.kill(await pidOf('kaftap'), signal);
      process.kill(await pidOf('program'), 'SIGUSR2');
      await run.waitFor(/sent\nexit 0/);
      if (signal === 'SIGKILL') return;
      process.kill(await pidOf('kaftap'), 'SIGCONT');
      await run.waitFor(/wrote \d+ frames/);
      expect(await diagnoseCapture(file)).toEqual([]);
      expect((await runKaftap(['diagnose', file])).stdout).toMatch(/missing/);
    } finally {
      await run.stop();
    }
  });
});

describe.concurrent('any command', () => {
  test('keeps its input, output, exit code and own NODE_OPTIONS, and its arguments are not stored', async () => {
    const preload = join(folder, 'own hook.cjs');
    writeFileSync(preload, 'globalThis.own = "own hook ran";');
    const script =
      'console.log(own, fs.readFileSync(0, "utf8")); console.error("warned"); process.exitCode = 7';
    const run = await unchanged([node, '-e', script, 'argument-secret'], {
      input: 'typed',
      env: { NODE_OPTIONS: `--require "${preload}"` },
    });
    expect(run).toMatchObject({ code: 7, stdout: 'own hook ran typed\n' });
    expect(run.stderr).toContain('A hook ran in node (node), but nothing there dialled a broker');
    expect(readFileSync(run.file, 'latin1') + run.stderr).not.toContain('argument-secret');
  });

  test('keeps its HTTP traffic to itself', async () => {
    const script = `const server = http.createServer((_, reply) => reply.end('private-reply')).listen(0, '127.0.0.1', () =>
      http.get({ host: '127.0.0.1', port: server.address().port, path: '/private-path' }, (reply) =>
        reply.on('end', () => process.exit()).pipe(process.stdout)));`;
    const run = await unchanged([node, '-e', script]);
    expect(run.stdout).toBe('private-reply');
    expect((await showCapture(run.file)).output).toBe('');
    expect(readFileSync(run.file, 'latin1')).not.toContain('private');
  });

  test('gets the signal that Kaftap is sent, and Kaftap ends as it does', async () => {
    const script =
      'process.on("SIGUSR2", () => console.log("got it")); console.log("ready"); setInterval(() => {}, 1000)';
    const run = startProcess(node, [CLI, 'run', node, '-e', script]);
    await run.waitFor(/ready/);
    void run.stop('SIGUSR2');
    await run.waitFor(/got it/);
    expect(await run.stop('SIGTERM')).toMatchObject({
      code: null,
      stderr: expect.stringContaining('No findings'),
    });
  });

  test("reads a shell's process substitution", async () => {
    const line = `"${node}" "${CLI}" run -- cat <(echo substituted)`;
    expect(await startProcess('bash', ['-c', line]).ended).toMatchObject({
      code: 0,
      stdout: 'substituted\n',
    });
  });

  test('says what to use when no hook was loaded', async () => {
    const { stderr } = await runKaftap(['run', '--', 'env', '-i', node, '-e', '']);
    expect(stderr).toMatch(/no process loaded a hook.*clears its environment.*--target/s);
  });

  test.each([
    [['no-such-command', 'secret'], 127, 'Cannot run no-such-command: command not found'],
    [['PASSWORD=secret', 'java'], 127, 'Cannot run PASSWORD=…: set variables before'],
    [['java -Dpassword=secret'], 127, 'Cannot run "java …": command not found'],
    [[PROGRAM], 126, 'it is not an executable file'],
  ])('%j is refused in one line, and the old capture stays', async (command, code, message) => {
    const file = newCapture();
    writeFileSync(file, 'old');
    const run = await runKaftap(['run', '--write', file, '--force', '--', ...command]);
    expect(run).toMatchObject({ code, stderr: expect.stringContaining(message) });
    expect(run.stderr).toMatch(/^[^\n]*\n$/);
    expect(run.stderr).not.toContain('secret');
    expect(readFileSync(file, 'utf8')).toBe('old');
  });
});
