// Real clients on the lab's TLS listeners, seen twice at once: by `kaftap run`, and by tcpdump with their own key log.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openCapture } from '../../main/testing/captures.ts';
import { leakedSecrets } from '../../main/testing/leaks.ts';
import { LABEL } from '../../shared/capture/frame.ts';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import { condaPython } from '../lab/clients/conda-python.ts';
import { kafkaJsSettings, kafkaPythonSettings } from '../lab/clients/native-settings.ts';
import { runKaftap } from '../lab/kaftap-cli.ts';
import { run } from '../lab/processes.ts';
import { startTcpdump } from '../lab/tcpdump.ts';
import { lab } from './fixtures.ts';

const folder = mkdtempSync(join(tmpdir(), 'kaftap-decrypt-'));
const path = (name: string): string => join(folder, name);
afterAll(() => rmSync(folder, { recursive: true }));

const python = await condaPython('3.15');
const topic = await lab.createTopic();
const program = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
const { ca, client: identity } = lab.certificates;
const login = { mechanism: 'PLAIN', ...lab.users.alice };
const WRONG = 'not-the-password-4417';

const CLIENTS = {
  kafkajs: (job, keys) => {
    const settings = kafkaJsSettings(job);
    const ssl = { ...settings.ssl, ciphers: job.ciphers };
    const args = [JSON.stringify({ ...settings, ssl }), ...(job.rules.length > 0 ? [] : [topic])];
    return [process.execPath, `--tls-keylog=${keys}`, program('node/orders.cjs'), ...args];
  },
  aiokafka: (job, keys) => [
    ...['env', `SSLKEYLOGFILE=${keys}`, python, '-B', program('python/orders.py'), 'aiokafka', topic],
    JSON.stringify({ ...kafkaPythonSettings(job), patience_ms: 30_000 }),
  ],
};

const CASES = [
  ['kafkajs', 'saslMtls', { login, tls: { ca, identity }, ciphers: 'TLS_CHACHA20_POLY1305_SHA256' }, []],
  ['aiokafka', 'tls12Mtls', { tls: { ca, identity } }, []],
  [
    'aiokafka',
    'saslSsl',
    { login: { ...login, mechanism: 'SCRAM-SHA-512', password: WRONG } },
    ['scram-wrong-password'],
  ],
  ['kafkajs', 'saslSsl', { login: { ...login, password: WRONG } }, ['plain-rejected']],
  ['aiokafka', 'saslSsl', {}, ['sasl-required']],
  ['kafkajs', 'ssl', { login }, ['sasl-not-enabled']],
  ['kafkajs', 'mtls', {}, ['tls-client-certificate']],
].map(([client, listener, job, rules], at) => ({ client, listener, job, rules, name: `case-${at}` }));

beforeAll(async () => {
  const stop = await startTcpdump('lo', lab.address('ssl'), path('all.pcap'));
  try {
    await Promise.all(
      CASES.map(({ client, listener, job, rules, name }) => {
        const whole = { bootstrap: lab.address(listener), tls: { ca }, rules, ...job };
        return runKaftap([
          'run',
          '--write',
          path(`${name}.kaftap`),
          '--',
          ...CLIENTS[client](whole, path(`${name}.keys`)),
        ]);
      }),
    );
  } finally {
    await stop();
  }
}, 120_000);

/** By the client's port and the direction. */
function streamsOf(capture): Record<string, { labels: number; bytes: Buffer; masks?: number[][] }[]> {
  const streams = {};
  for (let row = 0; row < capture.index.rows; row++) {
    const frame = capture.frameAt(row);
    if (!frame) continue;
    const key = `${capture.history(frame.connection).opened.client.split(':')[1]} ${frame.direction}`;
    streams[key] ??= [];
    streams[key].push({ labels: frame.labels, bytes: Buffer.from(frame.bytes), masks: frame.notes?.masks });
  }
  return streams;
}

/** tshark's plaintext, by the same keys. */
async function tsharkStreams(pcap: string, keys: string, ports: string[]): Promise<Record<string, Buffer>> {
  const args = ports.flatMap((port) => ['-d', `tcp.port==${port},tls`, '-d', `tls.port==${port},data`]);
  const fields = ['tcp.srcport', 'tcp.dstport', 'data.data'].flatMap((field) => ['-e', field]);
  const options = [`tls.keylog_file:${keys}`, 'tcp.reassemble_out_of_order:TRUE'].flatMap((each) => [
    '-o',
    each,
  ]);
  const table = await run('tshark', [
    '-n',
    '-r',
    pcap,
    ...options,
    ...args,
    '-Y',
    'data',
    '-T',
    'fields',
    ...fields,
  ]);
  const streams = {};
  for (const [from, to, hex] of table
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'))) {
    const key = ports.includes(from) ? `${from} request` : `${to} response`;
    streams[key] = Buffer.concat([streams[key] ?? Buffer.of(), Buffer.from(hex.replaceAll(',', ''), 'hex')]);
  }
  return streams;
}

const verdicts = (capture) =>
  diagnose(capture.diagnoser).findings.map(({ rule, certainty, fix }) => [rule, certainty, fix]);

test.each(CASES)(
  '$client on $listener gives the frames and findings $rules of kaftap run, and the plaintext of tshark',
  async ({ name, rules }) => {
    const [pcap, keys] = [path(`${name}.pcap`), path(`${name}.keys`)];
    const hooked = await openCapture(path(`${name}.kaftap`));
    const ports = [...hooked.connections.keys()].map((id) => hooked.history(id).opened.client.split(':')[1]);
    const own = ports.map((port) => `tcp port ${port}`).join(' or ');
    await run('tcpdump', ['-Z', 'root', '-r', path('all.pcap'), '-w', pcap, own]);
    const decrypted = await openCapture(pcap, [keys]);

    expect(verdicts(hooked).map(([rule]) => rule)).toEqual(rules);
    expect(verdicts(decrypted)).toEqual(
      // The hook may meet the broker's reset before its alert, which the packets always hold.
      verdicts(hooked).map(([rule, certainty, fix]) => [
        rule,
        rule === 'tls-client-certificate' ? 'certain' : certainty,
        fix,
      ]),
    );
    expect(decrypted.notices).toEqual([]);

    const [ours, tsharks] = [streamsOf(decrypted), await tsharkStreams(pcap, keys, ports)];
    for (const [key, frames] of Object.entries(streamsOf(hooked))) {
      const seen = (ours[key] ?? []).map(
        ({ labels, bytes }) => `${labels ^ LABEL.decrypted} ${bytes.toString('base64')}`,
      );
      // A client may leave its last response unread, or hand over a request that its closed socket never sends.
      const common = Math.min(seen.length, frames.length);
      expect(Math.max(seen.length, frames.length) - common).toBeLessThan(2);
      expect(seen.slice(0, common)).toEqual(
        frames.slice(0, common).map(({ labels, bytes }) => `${labels} ${bytes.toString('base64')}`),
      );
    }
    expect(Object.keys(ours).sort()).toEqual(Object.keys(tsharks).sort());
    for (const [key, frames] of Object.entries(ours)) {
      let at = 0;
      for (const { bytes, masks = [] } of frames) {
        for (const [start, end] of masks) tsharks[key].fill('*', at + start, at + end);
        at += bytes.length;
      }
      expect(Buffer.concat(frames.map(({ bytes }) => bytes)).equals(tsharks[key])).toBe(true);
    }
  },
);

describe('the refused PLAIN login', () => {
  const [pcap, keys] = [path('case-3.pcap'), path('case-3.keys')];

  test('is found with the keys that editcap embeds, also gzipped and after the packets', async () => {
    await run('editcap', ['--inject-secrets', `tls,${keys}`, pcap, path('first.pcapng')]);
    await run('editcap', ['--inject-secrets', `tls,${keys}`, '-r', pcap, path('keys.pcapng'), '1']);
    await run('editcap', [pcap, path('bare.pcapng')]);
    const sections = ['bare.pcapng', 'keys.pcapng'].map((name) => readFileSync(path(name)));
    writeFileSync(path('last.pcapng.gz'), gzipSync(Buffer.concat(sections)));
    for (const name of ['first.pcapng', 'last.pcapng.gz'])
      expect(verdicts(await openCapture(path(name))).map(([rule]) => rule)).toEqual(['plain-rejected']);
  });

  test.each([[['md']], [['html']], [['kaftap']], [['pcapng']], [['pcapng', '--anonymize']]])(
    'is exported as %j without its password or any key',
    async ([form, ...flags]) => {
      const to = path(`export${flags.length}.${form}`);
      const { code, stderr } = await runKaftap([
        'export',
        path('first.pcapng'),
        '--keylog',
        keys,
        '--to',
        to,
        ...flags,
      ]);
      const secrets = readFileSync(keys, 'utf8')
        .match(/\w+$/gm)
        .map((hex) => Buffer.from(hex, 'hex'));
      expect(code).toBe(0);
      expect(
        leakedSecrets(Buffer.concat([readFileSync(to), Buffer.from(stderr)]), [WRONG, ...secrets]),
      ).toEqual([]);
      if (form === 'md' || form === 'html') return;
      const exported = await openCapture(to);
      expect(verdicts(exported).map(([rule]) => rule)).toEqual(['plain-rejected']);
      expect(diagnose(exported.diagnoser).blindSpots).toEqual([]);
    },
  );
});
