import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { EXPORT_FORMS } from '../../shared/api/export.ts';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import { findLayout } from '../../shared/protocol/schemas.ts';
import { writeMessage } from '../../shared/protocol/writer.ts';
import { rowJson } from '../capture/rows.ts';
import { openFile } from '../engine/opened-file.ts';
import { leakedSecrets, searchable } from '../testing/leaks.ts';
import { request } from '../testing/messages.ts';
import { pcapOf, segmentsOf } from '../testing/packets.ts';
import { loadRecording, loadRecordings, writeCapture } from '../testing/recordings.ts';
import { exportCapture } from './export.ts';
import { previewExport } from './preview.ts';

// These run through many inputs, which takes a busy machine longer than the default allows.
vi.setConfig({ testTimeout: 60_000 });

const folder = mkdtempSync(join(tmpdir(), 'kaftap-export-'));
const sources = [];
let files = 0;
afterAll(async () => {
  for (const source of sources) await source.close();
  rmSync(folder, { recursive: true });
});

const job = { signal: new AbortController().signal };
const newPath = (ending) => join(folder, `${++files}.${ending}`);

async function open(path) {
  const source = await openFile(path, { changed() {} });
  sources.push(source);
  await source.settled();
  return source.capture;
}

function openBytes(bytes) {
  const path = newPath('bin');
  writeFileSync(path, bytes);
  return open(path);
}

async function captureOf(recordings) {
  const path = newPath('kaftap');
  await writeCapture(path, recordings);
  return open(path);
}

async function exported(capture, form, { anonymize = false, records, keepUsers, ...part } = {}) {
  const path = newPath(form);
  await exportCapture(capture, { form, part, anonymize, records, keepUsers }, { path, replace: false }, job);
  return path;
}

const rows = (capture) => Array.from({ length: capture.index.rows }, (_, row) => rowJson(capture, row));
const findings = (capture) => diagnose(capture.diagnoser).findings;
const verdicts = (capture) =>
  findings(capture).map(({ rule, severity, certainty, connections, frames }) => ({
    rule,
    severity,
    certainty,
    connections,
    frames,
  }));

const recordings = loadRecordings();
const all = await captureOf(recordings);
const secrets = recordings.flatMap((recording) => recording.secrets);

/** Findings that a recording does not have on its own. A login that did fail may be told of more vaguely. */
function newFindings(capture, played) {
  return findings(capture).flatMap(({ rule, connections }) =>
    connections.flatMap((id) => {
      const { name, rules, login } = played[id - 1];
      const original = findings(all).filter((one) =>
        one.connections.some((at) => recordings[at - 1].name === name),
      );
      const vaguer = login === 'failed' ? ['login-failed', 'oauth-token-rejected'] : [];
      return [...rules, ...original.map((one) => one.rule), ...vaguer].includes(rule)
        ? []
        : `${name}: ${rule}`;
    }),
  );
}

function exchange(apiKey, version, clientId, request, response) {
  const header = { RequestApiKey: apiKey, RequestApiVersion: version, CorrelationId: 1, ClientId: clientId };
  const hex = (direction, body) =>
    Buffer.from(writeMessage({ header, body }, findLayout(apiKey, version, direction))).toString('hex');
  return [
    { ms: 0, from: 'client', hex: hex('request', request) },
    { ms: 0, from: 'broker', hex: hex('response', response) },
  ];
}

function refusedLogin(clientId, user, message) {
  const AuthBytes = Buffer.from(`\0${user}\0correct-horse`);
  const steps = [
    ...exchange(17, 1, clientId, { Mechanism: 'PLAIN' }, { Mechanisms: ['PLAIN'] }),
    ...exchange(36, 1, clientId, { AuthBytes }, { ErrorCode: 58, ErrorMessage: message }),
    { ms: 0, from: 'broker', close: 'fin' },
  ];
  return { steps };
}

describe('a capture that is exported and opened again', () => {
  test.each(['kaftap', 'pcapng'])('has the same rows and findings as %s', async (form) => {
    const again = await open(await exported(all, form, { records: true, keepUsers: true }));
    expect(searchable(rows(again))).toBe(searchable(rows(all)));
    expect(findings(again)).toEqual(findings(all));
    expect(findings(all).length).toBeGreaterThan(20);
  });

  test.each(['kaftap', 'pcapng'])('has the same findings when anonymized as %s', async (form) => {
    const again = await open(await exported(all, form, { anonymize: true }));
    expect(verdicts(again)).toEqual(verdicts(all));
  });

  test.each([false, true])(
    'gains no finding from its masks once the comments are gone (anonymized: %s)',
    async (anonymize) => {
      // TLS that was only relayed leaves no bytes, and so no connection.
      const spoken = recordings.filter(({ name }) => name !== 'java-tls-to-plaintext');
      const file = readFileSync(await exported(await captureOf(spoken), 'pcapng', { anonymize }), 'latin1');
      const again = await openBytes(Buffer.from(file.replaceAll('kaftap: ', 'removed '), 'latin1'));
      expect(again.index.frames).toBeGreaterThan(200);
      const wrong = newFindings(again, spoken);
      expect(wrong).toEqual([]);
    },
  );

  test.each(['kaftap', 'pcapng'])('holds one connection, paired as before, as %s', async (form) => {
    const connection = recordings.findIndex(({ name }) => name === 'java-scram-256-wrong-password') + 1;
    const again = await open(await exported(all, form, { connection }));
    expect(again.connections.size).toBe(1);
    expect(findings(again).map(({ rule }) => rule)).toEqual(['scram-wrong-password']);
    expect([...again.index.partner.subarray(0, 4)]).toEqual([1, 0, 3, 2]);
  });

  test.each([
    'direction == request',
    'direction == response',
    'api != SaslAuthenticate',
    'api == Metadata',
    'error',
    'size < 80',
  ])('gains no finding from the filter %s', async (filter) => {
    const again = await open(await exported(all, 'kaftap', { filter }));
    expect(newFindings(again, recordings)).toEqual([]);
    const throughPcapng = await open(await exported(all, 'pcapng', { filter }));
    expect(rows(throughPcapng).map(({ summary }) => summary)).toEqual(
      rows(again).map(({ summary }) => summary),
    );
  });
});

describe('what leaves', () => {
  test.each(EXPORT_FORMS)('holds no secret as %s', async (form) => {
    expect(leakedSecrets(readFileSync(await exported(all, form)), secrets)).toEqual([]);
  });

  test.each(EXPORT_FORMS)('holds no name or record when anonymized as %s', async (form) => {
    const text =
      'Denied for mallory-jones on payroll-eu-3 by db7.corp.acme.io (10.44.3.9, fd12:3456::9), see https://sso.acme.io/realms/staff or ops@acme.io; User:svc_hidden';
    const Partitions = [{ PartitionIndex: 3, Records: Buffer.from('the salary list') }];
    const later = [
      ...exchange(
        3,
        9,
        'ledger-app',
        { Topics: [{ Name: 'payroll-eu' }] },
        { Brokers: [{ Host: 'kafka7.acme.io', Port: 9092, Rack: 'acme-rack' }], ClusterId: 'acme-prod' },
      ),
      ...exchange(1, 12, 'ledger-app', {}, { Responses: [{ Topic: 'payroll-eu', Partitions }] }),
      ...exchange(10, 1, 'ledger-app', { Key: 'auditors' }, { ErrorCode: 30 }),
      ...exchange(
        11,
        5,
        'ledger-app',
        {
          GroupId: 'auditors',
          MemberId: 'ledger-app-1f',
          Protocols: [{ Name: 'range', Metadata: Buffer.from('payroll-eu') }],
        },
        {},
      ),
    ];
    const capture = await captureOf([
      refusedLogin('ledger-app', 'mallory-jones', text),
      { steps: later },
      ...recordings,
    ]);
    const users = rows(capture).flatMap(({ sasl }) =>
      [sasl?.user, sasl?.realm, sasl?.claims?.iss].filter(Boolean),
    );
    const names = [
      ...users,
      'acme',
      'payroll',
      'ledger',
      'salary',
      'auditors',
      '10.44.3.9',
      'fd12:',
      'svc_hidden',
      'realms/staff',
    ];
    const path = await exported(capture, form, { anonymize: true });
    const file = readFileSync(path, 'latin1');
    expect(names.filter((name) => file.includes(name))).toEqual([]);
    expect(file).toContain('user-1');
    if (form === 'md' || form === 'html') return;
    const again = rows(await open(path));
    expect(again[2].sasl.user).toBe('user-1');
    expect(again[3].body.ErrorMessage).toMatch(
      /^Denied for user-1 on topic-1-3 by host-\d\.domain-\d\.example \(198\.19\.0\.\d, 2001:db8::\d\)/,
    );
    expect(again[9].body.Key).toBe(again[11].body.GroupId);
  });

  test('hostile text stays text in a report', async () => {
    const hostile =
      '<script>alert(1)</script>\n```\n# Head [x](https://evil.test) ![i](//evil.test) `a` | \x1b[2J;C->>B: "%%{init}%%';
    const capture = await captureOf([refusedLogin(hostile, hostile, hostile)]);
    const markdown = readFileSync(
      await exported(capture, 'md', { filter: 'size > 0', keepUsers: true }),
      'utf8',
    );
    const [before, diagram, after, ...rest] = markdown.split(/^```.*$/m);
    expect(rest).toEqual([]);
    expect(before + after).toContain('&lt;script&gt;alert(1)');
    expect((before + after).replace(/\\./g, '')).not.toMatch(/<|\]\(|:\/\/|^# Head|\p{Cc}(?<!\n)/mu);
    for (const line of diagram.trim().split('\n').slice(1))
      expect(line.replace(/#\d+;/g, '')).toMatch(
        /^ {2}(participant [CB] as|[CB]--?(>>|x)[CB]:) [^<>;:%`"#]*$/,
      );

    const html = readFileSync(
      await exported(capture, 'html', { filter: 'size > 0', keepUsers: true }),
      'utf8',
    );
    const body = html.slice(html.indexOf('<body>'));
    const tags = new Set(body.match(/<\w+|\w+=/g));
    const own =
      '<body <main <h1 <h2 <h3 <p <strong <code <pre <table <tr <th <td <figure <figcaption <span <ol <li class=';
    expect([...tags].filter((tag) => !own.split(' ').includes(tag))).toEqual([]);
    expect(html).not.toMatch(/<script|:\/\/|url\(|@import/);
  });

  test('a report gives verdict, fix, versions and the handshake, and its preview is the report', async () => {
    const connection = recordings.findIndex(({ name }) => name === 'java-scram-256-wrong-password') + 1;
    const report = readFileSync(await exported(all, 'md', { connection }), 'utf8');
    for (const part of [
      '# Kafka traffic report: Wrong SCRAM password',
      '**Verdict:**',
      '`sasl.jaas.config`',
      'Java |',
      'Kafka 3.9 or later',
      'sequenceDiagram',
    ])
      expect(report).toContain(part);
    expect(report).not.toContain('PLAIN as');
    expect((await previewExport(all, { form: 'md', part: { connection }, anonymize: false }, job)).text).toBe(
      report,
    );
  });

  test('a report claims nothing of what the capture lacks', async () => {
    const reportOn = async (bytes) => readFileSync(await exported(await openBytes(bytes), 'md'), 'utf8');
    const healthy = segmentsOf(loadRecording('kafkajs-plain-ok'));
    const refused = segmentsOf(loadRecording('java-plain-wrong-password'));
    const whole = await reportOn(pcapOf(healthy));
    expect(whole).toContain('Kaftap found no fault in this traffic.');
    expect(whole).toMatch(/Login accepted\n/);
    expect(await reportOn(pcapOf([]))).toContain('There is no Kafka traffic to judge.');
    expect(await reportOn(pcapOf(healthy).subarray(0, -150))).toContain('the file is cut short');
    const snapped = await reportOn(pcapOf(refused, { snapLength: 72 }));
    expect(snapped).toContain('the snap length cut packets short; traffic is missing from 1 connection');
    expect(snapped).not.toMatch(/Mechanism accepted|not asked/);
  });
});

describe('the file', () => {
  test.each(EXPORT_FORMS)('is private, and is not written over or left half done, as %s', async (form) => {
    const path = await exported(all, form);
    const written = readFileSync(path);
    const before = readdirSync(folder);
    const request = { form, part: {}, anonymize: true };
    await expect(exportCapture(all, request, { path, replace: false }, job)).rejects.toThrow(
      'already exists',
    );
    // Fails as soon as the new file is being written.
    const signal = {
      throwIfAborted() {
        if (readdirSync(folder).length > before.length) throw new Error('cancelled');
      },
    };
    await expect(exportCapture(all, request, { path, replace: true }, { signal })).rejects.toThrow(
      'cancelled',
    );
    expect([readFileSync(path).equals(written), readdirSync(folder), statSync(path).mode & 0o777]).toEqual([
      true,
      before,
      0o600,
    ]);
  });

  test('is not made for a part that holds nothing', async () => {
    await expect(exported(all, 'md', { connection: 999 })).rejects.toThrow('no connection 999');
    await expect(exported(all, 'md', { filter: 'topic == none' })).rejects.toThrow('No frame matches');
    expect(existsSync(join(folder, `${files}.md`))).toBe(false);
  });
});

describe('opening a pcap', () => {
  const pcap = pcapOf(segmentsOf(loadRecording('java-reauth-scram-256-ok')));

  test('reads it through gzip, up to a cut', async () => {
    const zipped = gzipSync(pcap);
    const whole = await openBytes(pcap);
    expect(rows(await openBytes(zipped))).toEqual(rows(whole));
    const cut = await openBytes(zipped.subarray(0, zipped.length - 200));
    expect(cut.index.frames).toBeGreaterThan(4);
    expect(cut.notices.map(({ code }) => code)).toContain('truncated');
  });

  test('reports its progress, and stops when cancelled', async () => {
    const path = newPath('pcap');
    writeFileSync(path, Buffer.concat([pcap, ...Array(1000).fill(pcap.subarray(24))]));
    const source = await openFile(path, { changed() {} });
    sources.push(source);
    const { loading } = source.status();
    await source.stop();
    expect([loading > 0 && loading < 1, source.status().loading]).toEqual([true, null]);
    expect(source.status().notices).toEqual([
      { code: 'incomplete', message: expect.stringContaining('cancelled') },
    ]);
  });

  test('refuses a file that ends in its header, and a gzip of something else', async () => {
    await expect(openBytes(pcap.subarray(0, 10))).rejects.toThrow(
      'cut off or damaged before its first packet',
    );
    await expect(openBytes(gzipSync('hello'))).rejects.toThrow('is not a Kaftap capture');
  });
});

test('a report lists each library behind one client id', async () => {
  const from = (ClientSoftwareVersion) => ({
    steps: [
      {
        ms: 0,
        from: 'client',
        hex: request('ApiVersions', 3, { ClientSoftwareName: 'librdkafka', ClientSoftwareVersion }).toString(
          'hex',
        ),
      },
      { ms: 1, from: 'client', close: 'fin' },
    ],
  });
  const capture = await captureOf(['2.0.2', '2.16.0', '2.0.2'].map(from));
  const { text } = await previewExport(capture, { form: 'md', part: {}, anonymize: false }, job);
  expect(text.match(/(?<=^\| Client \|.*\| )librdkafka \S+/gm)).toEqual([
    'librdkafka 2.0.2',
    'librdkafka 2.16.0',
  ]);
});
