import { randomInt } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { leakedSecrets } from '../../main/testing/leaks.ts';
import { runClient } from '../lab/clients/clients.ts';
import { type Capture, diagnoseCapture, runKaftap, showCapture, startProxy } from '../lab/kaftap-cli.ts';
import { run } from '../lab/processes.ts';
import { startTcpdump } from '../lab/tcpdump.ts';
import { lab, roundTrip } from './fixtures.ts';

const folder = mkdtempSync(join(tmpdir(), 'kaftap-pcap-'));
const path = (name: string): string => join(folder, name);
const { alice } = lab.users;
const WRONG = 'not-the-password-4417';
const cleanUps = [];
afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
  rmSync(folder, { recursive: true });
});

/** Runs `clients` through a proxy while tcpdump listens on each device. */
async function record(listener, name, devices, clients): Promise<Capture> {
  const host = `127.77.${randomInt(256)}.${randomInt(1, 255)}`;
  const proxy = await startProxy(lab.address(listener), ['--listen', `${host}:0`, '--versions', 'off']);
  cleanUps.push(proxy.dispose);
  const stops = await Promise.all(
    devices.map((device) => startTcpdump(device, proxy.address, path(`${name}-${device}.pcap`))),
  );
  await clients(proxy.address);
  const capture = await proxy.stop();
  await Promise.all(stops.map((stop) => stop()));
  return capture;
}

/** A client may leave with its last requests in flight. The proxy then gets answers that tcpdump never sees. */
function mayBeLate(frame, frames): boolean {
  const requests = frames.filter(
    ({ connection, direction }) => connection === frame.connection && direction === 'request',
  );
  const last = requests.slice(-3).some(({ correlationId }) => correlationId === frame.correlationId);
  return frame.direction === 'response' && last && !frame.api.startsWith('Sasl');
}

/** Each connection's requests, then its responses. tcpdump sees addresses after the proxy rewrote them. */
function exchanges({ frames }: Capture): string[] {
  const streams = new Map<string, unknown[]>();
  for (const {
    connection,
    direction,
    api,
    version,
    correlationId,
    labels,
    errors,
    sasl,
    body,
    changes,
  } of frames.filter((frame) => !mayBeLate(frame, frames))) {
    const key = `${connection} ${direction}`;
    const ownLabels = labels.filter((label) => label !== 'addresses-rewritten');
    const addressed = direction === 'response' && (changes || /Metadata|FindCoordinator/.test(api));
    streams.set(key, [
      ...(streams.get(key) ?? []),
      [api, version, correlationId, ownLabels, errors, sasl, addressed || body],
    ]);
  }
  return [...streams.values()]
    .map((stream) => JSON.stringify(stream, (_, value) => (value?.[0]?.path ? true : value)))
    .sort();
}

async function verdicts(file: string): Promise<string[]> {
  return (await diagnoseCapture(file))
    .map(({ rule, severity, certainty }) => `${rule} ${severity} ${certainty}`)
    .sort();
}

async function exportTo(file: string, name: string, ...args: string[]): Promise<string> {
  const result = await runKaftap(['export', file, '--to', path(name), ...args]);
  expect(result).toMatchObject({ code: 0, stdout: '' });
  return path(name);
}

describe('traffic that was recorded by tcpdump and proxied at once', () => {
  let proxied: Capture;
  let expected: string[];
  let lo: Capture;

  beforeAll(async () => {
    const action = await roundTrip(5);
    proxied = await record('sasl', 'sasl', ['lo', 'any'], async (bootstrap) => {
      const good = await runClient('confluent-kafka', {
        bootstrap,
        action,
        login: { mechanism: 'SCRAM-SHA-512', ...alice },
      });
      expect(good.consumed).toHaveLength(5);
      const login = { mechanism: 'PLAIN', username: alice.username, password: WRONG };
      await runClient('kafka-python-2.0.2', {
        bootstrap,
        action: { kind: 'metadata' },
        login,
        timeoutMs: 2000,
      });
      await runClient('kafkajs', {
        bootstrap,
        action: { kind: 'metadata' },
        login: { ...login, mechanism: 'SCRAM-SHA-256' },
        timeoutMs: 2000,
      });
    });
    expected = await verdicts(proxied.file);
    lo = await showCapture(path('sasl-lo.pcap'));
  }, 120_000);

  test.each(['lo', 'any'])('gives the same frames and findings from -i %s', async (device) => {
    const file = path(`sasl-${device}.pcap`);
    expect(exchanges(await showCapture(file))).toEqual(exchanges(proxied));
    expect(await verdicts(file)).toEqual(expected);
    expect(expected).toEqual(
      expect.arrayContaining(['plain-rejected error likely', 'scram-wrong-password error certain']),
    );
  });

  test.each([
    ['pcapng', ['-F', 'pcapng']],
    ['nanoseconds', ['-F', 'nsecpcap']],
    ['raw-ip', ['-C', '14', '-L', '-T', 'rawip']],
  ])('reads the same after editcap makes it %s, and gzipped', async (name, args) => {
    await run('editcap', [...args, path('sasl-lo.pcap'), path(name)]);
    writeFileSync(path(`${name}.gz`), gzipSync(readFileSync(path(name))));
    for (const file of [name, `${name}.gz`])
      expect((await showCapture(path(file))).frames).toEqual(lo.frames);
  });

  test('reads each frame once when mergecap joins both interfaces', async () => {
    await run('mergecap', ['-w', path('merged'), path('sasl-lo.pcap'), path('sasl-any.pcap')]);
    expect(exchanges(await showCapture(path('merged')))).toEqual(exchanges(proxied));
  });

  test.each([
    ['snapped', ['-s', '96'], []],
    ['holed', [], ['1-3', ...Array.from({ length: 60 }, (_, index) => `${9 + index * 7}`)]],
  ])('gains no finding and keeps no secret when %s', async (name, options, packets) => {
    await run('editcap', [...options, path('sasl-lo.pcap'), path(name), ...packets]);
    const { frames, output } = await showCapture(path(name));
    expect(frames.length).toBeGreaterThan(lo.frames.length / 3);
    expect(output).toContain('"type":"gap"');
    const known = [...expected, 'login-failed'].map((verdict) => verdict.split(' ')[0]);
    expect((await verdicts(path(name))).filter((verdict) => !known.includes(verdict.split(' ')[0]))).toEqual(
      [],
    );
    expect(
      leakedSecrets(readFileSync(await exportTo(path(name), `${name}.kaftap`)), [WRONG.slice(-12)]),
    ).toEqual([]);
  });

  test.each([[[]], [['--anonymize']]])(
    'exports a pcapng that tshark reads without TCP errors, and that keeps its findings %s',
    async (args) => {
      const file = await exportTo(proxied.file, `out${args.length}.pcapng`, ...args);
      const checks = ['-o', 'tcp.check_checksum:TRUE', '-o', 'ip.check_checksum:TRUE'];
      const fields = ['tcp.analysis.flags', 'tcp.checksum.status', 'ip.checksum.status', 'kafka.api_key'];
      const decodeAs = ['-d', `tcp.port==${lab.address('sasl').split(':')[1]},kafka`];
      const table = await run('tshark', [
        '-n',
        '-r',
        file,
        ...checks,
        ...decodeAs,
        '-Y',
        'tcp',
        '-T',
        'fields',
        ...fields.flatMap((field) => ['-e', field]),
      ]);
      const packets = table.replace(/\n$/, '').split('\n');
      expect(packets.length).toBeGreaterThan(proxied.frames.length);
      expect(packets.filter((packet) => !packet.startsWith('\t1\t1\t'))).toEqual([]);
      expect(packets).toContain('\t1\t1\t17');

      await run('editcap', [file, `${file}.again`]);
      expect(await verdicts(`${file}.again`)).toEqual(expected);
    },
  );

  test.each(['md', 'html', 'kaftap', 'pcapng'])('exports no secret of the pcap as .%s', async (form) => {
    const proofs = readFileSync(path('sasl-lo.pcap'), 'latin1').match(/(?<=[pv]=)[\w+/]{43,}=/g) ?? [];
    const secrets = [WRONG, ...proofs, ...proofs.map((proof) => Buffer.from(proof, 'base64'))];
    expect(leakedSecrets(readFileSync(path('sasl-lo.pcap')), secrets)).toEqual(secrets);
    expect(proofs.length).toBeGreaterThan(2);
    expect(
      leakedSecrets(readFileSync(await exportTo(path('sasl-lo.pcap'), `secrets.${form}`)), secrets),
    ).toEqual([]);
  });

  test('refuses a bad export in one line, and replaces a file only with --force', async () => {
    writeFileSync(path('mine.md'), 'mine');
    const refusals = [
      [['--to', path('mine.md')], 'already exists'],
      [['--to', path('out.txt')], 'must end in .md'],
      [['--to', path('missing/out.md')], 'no such file'],
      [['--to', path('mine.md'), '--force', '--connection', '999'], 'no connection 999'],
      [['--to', proxied.file, '--force'], 'is the file being exported'],
    ];
    for (const [args, cause] of refusals) {
      const { code, stderr } = await runKaftap(['export', proxied.file, ...args]);
      expect([code, stderr.trimEnd().split('\n')]).toEqual([2, [expect.stringContaining(cause)]]);
    }
    expect(readFileSync(path('mine.md'), 'utf8')).toBe('mine');
    expect(readFileSync(await exportTo(proxied.file, 'mine.md', '--force'), 'utf8')).toContain(
      'Kafka 4.4 or later',
    );
  });
});

test('a TLS connection shows its handshake and alert, and says that the rest is encrypted', async () => {
  const { certificates } = lab;
  const proxied = await record('tls12', 'tls', ['lo'], async (bootstrap) => {
    const job = { bootstrap, action: { kind: 'metadata' }, timeoutMs: 1500 };
    const settings = { 'ssl.endpoint.identification.algorithm': 'none' };
    await runClient('confluent-kafka', { ...job, settings, tls: { ca: certificates.ca } });
    await runClient('confluent-kafka', { ...job, settings, tls: { ca: certificates.unrelatedCa } });
  });
  const { stdout } = await runKaftap(['show', path('tls-lo.pcap')]);
  for (const text of ['TLS ClientHello', 'TLSv1.2', 'the rest is encrypted', 'unknown_ca'])
    expect(stdout).toContain(text);
  expect(await verdicts(path('tls-lo.pcap'))).toEqual(await verdicts(proxied.file));
});
