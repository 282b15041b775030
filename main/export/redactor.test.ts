import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { EXPORT_FORMS } from '../../shared/api/export.ts';
import { decodeFrame } from '../../shared/capture/decode.ts';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import { MAX_NOTED_BATCHES } from '../../shared/limits.ts';
import { writeMessage } from '../../shared/protocol/writer.ts';
import { batchesByPartition } from '../../shared/records/frame-batches.ts';
import { readBatches } from '../../shared/records/read-batch.ts';
import { decompress } from '../capture/decompress.ts';
import { rowJson } from '../capture/rows.ts';
import { openCapture, testFolder } from '../testing/captures.ts';
import { layoutNamed } from '../testing/messages.ts';
import { RECORD_SAMPLES } from '../testing/record-samples.ts';
import { writeCapture } from '../testing/recordings.ts';
import { exportCapture } from './export.ts';
import { previewExport } from './preview.ts';
import { shareFinding } from './shared-finding.ts';

vi.setConfig({ testTimeout: 60_000 });

const job = { signal: new AbortController().signal };
const CAPTURE_FORMS = ['kaftap', 'pcapng'];

async function exported(capture, form, choices = {}) {
  const path = join(testFolder(), `export.${form}`);
  await exportCapture(
    capture,
    { form, part: {}, anonymize: false, ...choices },
    { path, replace: false },
    job,
  );
  return path;
}

const reopened = async (...args) => openCapture(await exported(...args));
const textOf = async (...args) => readFileSync(await exported(...args), 'utf8');

async function captureOf(...connections) {
  const path = join(testFolder(), 'test.kaftap');
  await writeCapture(
    path,
    connections.map((steps) => ({ steps })),
  );
  return openCapture(path);
}

const frames = (capture) => Array.from({ length: capture.index.frames }, (_, at) => capture.frame(at + 1));
const rows = (capture) => Array.from({ length: capture.index.rows }, (_, row) => rowJson(capture, row));
const findings = (capture) => diagnose(capture.diagnoser).findings;
const codes = (capture) => capture.notices.map(({ code }) => code);
const batches = (capture) =>
  frames(capture).flatMap((frame) => [...batchesByPartition(frame, decodeFrame(frame)).values()].flat());
const verdicts = (capture) =>
  findings(capture).map(({ rule, severity, certainty, connections, connectionCount, frames }) => [
    [rule, severity, certainty],
    [connections, connectionCount, frames],
  ]);

function step(from, api, version, body, ClientId = 'app', edit = (bytes) => bytes) {
  const layout = layoutNamed(api, version, from === 'client' ? 'request' : 'response');
  const header = { RequestApiKey: layout.apiKey, RequestApiVersion: version, CorrelationId: 1, ClientId };
  return { ms: 0, from, hex: edit(Buffer.from(writeMessage({ header, body }, layout))).toString('hex') };
}

const produce = (Records, edit) => [
  step(
    'client',
    'Produce',
    7,
    { Acks: 1, TopicData: [{ Name: 't', PartitionData: [{ Records }] }] },
    'app',
    edit,
  ),
  step('broker', 'Produce', 7, {}),
];
const fetch = (...sets) => [
  step('client', 'Fetch', 11, {}),
  step('broker', 'Fetch', 11, {
    Responses: [
      { Topic: 't', Partitions: sets.map((Records, PartitionIndex) => ({ PartitionIndex, Records })) },
    ],
  }),
];

/** A message of magic 0. Nothing here reads its checksum. */
function message(value) {
  const bytes = Buffer.concat([Buffer.alloc(26), Buffer.from(value)]);
  bytes.writeInt32BE(bytes.length - 12, 8);
  return bytes;
}

describe('records', () => {
  const SECRET = 'connection.password=hunter2';

  test.each(CAPTURE_FORMS)('leave a %s only when asked for, and it says which', async (form) => {
    const capture = await captureOf([
      ...produce(message(SECRET)),
      ...fetch(null, message(SECRET)),
      ...fetch(null),
    ]);
    expect(await textOf(capture, form)).not.toContain('hunter2');
    expect(await textOf(capture, form, { records: true })).toContain(SECRET);
    const [bare, whole] = [await reopened(capture, form), await reopened(capture, form, { records: true })];
    expect([codes(bare), codes(whole)]).toEqual([['export-records-left-out'], ['export-records-kept']]);
    expect(codes(await reopened(whole, form))).toEqual(['export-records-left-out']);
    expect(codes(await reopened(bare, form, { records: true }))).toEqual(['export-records-left-out']);
    expect([0, 3, 5].map((row) => rows(bare)[row].summary)).toEqual([
      't[0], 1 record, contents not kept',
      't[1], 1 record, contents not kept, high watermark 0',
      't[0], no records, high watermark 0',
    ]);
    expect(rows(await reopened(capture, form, { anonymize: true }))[5].summary).toBe(
      'topic-1[0], no records, high watermark 0',
    );
    expect(await textOf(whole, 'md')).not.toContain('This export holds');
  });

  test.each(CAPTURE_FORMS)('do not leave a %s in a frame that cannot be decoded', async (form) => {
    const cut = (bytes) => {
      bytes.writeInt32BE(bytes.length - 6);
      return bytes.subarray(0, -2);
    };
    const future = (bytes) => bytes.fill(99, 7, 8);
    const start = [step('client', 'Metadata', 1, {}), step('broker', 'Metadata', 1, {})];
    const capture = await captureOf(
      ...[cut, future].map((edit) => [...start, ...produce(message(`${SECRET}..`), edit)]),
    );
    expect((await textOf(capture, form, { records: true })).split(SECRET)).toHaveLength(3);
    const bare = await reopened(capture, form);
    expect(frames(bare).filter(({ bytes }) => Buffer.from(bytes).includes('hunter2'))).toEqual([]);
    expect(verdicts(bare)).toEqual(verdicts(capture));
  });

  test.each(CAPTURE_FORMS)('keep the facts of batches that Kafka wrote, through any %s', async (form) => {
    const sets = RECORD_SAMPLES.map(({ bytes }) => Buffer.from(bytes, 'base64'));
    const capture = await captureOf(sets.flatMap((set) => fetch(set)));
    const read = sets.flatMap((set) => [...readBatches(set, decompress)]).filter(({ header }) => header);
    const bare = await reopened(capture, form);
    const facts = batches(bare);
    expect(facts.map(({ contentId, ...rest }) => rest)).toEqual(batches(capture));
    expect(facts.map(({ size, offset, producer }) => [size, offset, producer ?? null])).toEqual(
      read.map(({ start, end, header: { offset, producer } }) => [
        end - start,
        `${offset}`,
        producer && { ...producer, id: `${producer.id}` },
      ]),
    );
    expect(new Set(facts.map(({ marker }) => marker))).toEqual(new Set([undefined, 'commit', 'abort']));
    for (const choices of [{}, { anonymize: true }, { records: true }])
      expect(batches(await reopened(bare, form, choices))).toEqual(facts);
    expect(batches(await reopened(capture, form, { anonymize: true }))).toEqual(facts);
  });

  test('that are equal share a counter', async () => {
    const capture = await captureOf(...['a', 'b', 'a', 'c'].map((value) => produce(message(value))));
    expect(batches(await reopened(capture, 'kaftap')).map(({ contentId }) => contentId)).toEqual([
      1, 2, 1, 3,
    ]);
  });

  test('past the limit of one frame are summed', async () => {
    const many = Buffer.concat(Array(MAX_NOTED_BATCHES + 5).fill(message('a')));
    const bare = await reopened(await captureOf(fetch(many)), 'pcapng');
    expect(batches(bare).at(-1)).toMatchObject({ folded: 5, count: 5, size: 5 * 27 });
    expect(rows(bare)[1].summary).toContain('20,005 records');
  });

  test.each(['records', 'keepUsers'])('are refused with anonymize, as is %s', async (choice) => {
    await expect(
      exported(await captureOf([]), 'kaftap', { anonymize: true, [choice]: true }),
    ).rejects.toThrow('--anonymize cannot go with');
  });
});

function login(Mechanism, token, answer, clientId = 'app') {
  return [
    step('client', 'SaslHandshake', 1, { Mechanism }, clientId),
    step('broker', 'SaslHandshake', 1, { Mechanisms: [Mechanism] }),
    step('client', 'SaslAuthenticate', 1, { AuthBytes: Buffer.from(token) }, clientId),
    step('broker', 'SaslAuthenticate', 1, answer),
    { ms: 0, from: 'broker', close: 'fin' },
  ];
}

const refusal = (ErrorMessage = 'Authentication failed: Invalid username or password') => ({
  ErrorCode: 58,
  ErrorMessage,
});
const plain = (user, answer = refusal(), clientId) =>
  login('PLAIN', `\0${user}\0correct-horse`, answer, clientId);
const users = (capture) => rows(capture).flatMap(({ sasl }) => sasl?.user ?? []);

describe('a user name that no broker confirmed', () => {
  const leaky = () =>
    captureOf(
      login(
        'PLAIN',
        'Tr0ub4dor&3\0Tr0ub4dor&3\0correct-horse',
        refusal('No Tr0ub4dor&3: correct-horse'),
        'app-Tr0ub4dor&3',
      ),
      login(
        'SCRAM-SHA-256',
        'n,,n=s3=3Dkrit=2Cxyzzy,r=abc',
        refusal('Bad n=s3=3Dkrit=2Cxyzzy (s3=krit,xyzzy)'),
      ),
      login('SCRAM-SHA-256', "n,,n=it's,plugh=7,r=abc", refusal()),
      [
        step(
          'client',
          'JoinGroup',
          5,
          { GroupId: 'Tr0ub4dor&3', MemberId: 'app-Tr0ub4dor&3-1f' },
          'app-Tr0ub4dor&3',
        ),
        step('client', 'Metadata', 1, {}, 'app-Tr0ub4dor&3', (bytes) => bytes.fill(0x7f, bytes.length - 4)),
      ],
    );
  const PARTS = /0ub4dor|krit|xyzzy|plugh/;

  test.each(EXPORT_FORMS)('is nowhere in a %s, which says so, unless it is kept', async (form) => {
    const capture = await leaky();
    const text = await textOf(capture, form);
    expect(text).not.toMatch(PARTS);
    expect(text).toContain('User names that no broker confirmed are shortened');
    expect(await textOf(capture, form, { anonymize: true })).not.toMatch(PARTS);
    const kept = await textOf(capture, form, { keepUsers: true });
    expect(kept).toMatch(PARTS);
    expect(kept).toContain('are kept whole');
  });

  test.each(CAPTURE_FORMS)(
    'leaves a %s with the same findings and masks, and stays as it is',
    async (form) => {
      const capture = await leaky();
      const once = await reopened(capture, form);
      expect(users(once)).toEqual(['Tr...(11)', 's3...(13)', 'it...(12)']);
      expect(verdicts(once)).toEqual(verdicts(capture));
      expect(frames(once).filter(({ bytes }) => PARTS.test(Buffer.from(bytes).toString()))).toEqual([]);
      const masked = ({ bytes, notes }) =>
        notes.masks.map(([start, end]) => `${Buffer.from(bytes.subarray(start, end))}`);
      expect(frames(once).slice(2, 4).map(masked)).toEqual([['*'.repeat(13)], ['*'.repeat(13)]]);
      expect(rows(once)[3].body.ErrorMessage).toBe(`No Tr...(11): ${'*'.repeat(13)}`);
      const twice = await reopened(once, form);
      expect([rows(twice), twice.notices]).toEqual([rows(once), once.notices]);
      expect(users(await reopened(await reopened(capture, form, { keepUsers: true }), form))).toEqual(
        users(once),
      );
      expect(users(await reopened(await reopened(capture, form, { anonymize: true }), form))[0]).toBe(
        'user-1',
      );
    },
  );

  test('stays distinct from one that shortens alike, and from one that a broker confirmed', async () => {
    const salted = { AuthBytes: Buffer.from('r=abcdef,s=c2FsdA==,i=4096') };
    const capture = await captureOf(
      plain('alice'),
      plain('alina'),
      plain('alice-prod'),
      plain('alice-prod', {}),
      login('SCRAM-SHA-256', 'n,,n=victor,r=abc', salted),
      plain('victor'),
      plain('password'),
      plain('kafka', refusal(), 'kafka-python-2.0.2'),
    );
    const again = await reopened(capture, 'kaftap');
    expect(users(again).join(' ')).toBe(
      'al...(5) al...(5)#2 alice-prod alice-prod victor victor pa...(8) ka...(5)',
    );
    expect(verdicts(again)).toEqual(verdicts(capture));
    expect(findings(again).map(({ evidence, fix }) => evidence + fix)).toEqual(
      findings(capture).map(({ evidence, fix }) => evidence + fix),
    );
    expect(users(await reopened(capture, 'kaftap', { part: { connection: 3 } }))).toEqual(['alice-prod']);
  });

  test('is shortened in a copied finding and in the preview', async () => {
    const capture = await leaky();
    for (const original of findings(capture)) {
      const { finding } = await shareFinding(capture, original, job);
      expect(finding.frames).toEqual(original.frames);
      expect(JSON.stringify(finding)).not.toMatch(PARTS);
    }
    const preview = await previewExport(capture, { form: 'kaftap', part: {}, anonymize: false }, job);
    expect(preview.text).not.toMatch(PARTS);
    expect(preview.unconfirmedUsers).toBe('shortened');
    expect(preview.names).toContainEqual({ kind: 'user', name: 'Tr0ub4dor&3', standIn: 'Tr...(11)' });
  });
});

const FIXTURES = fileURLToPath(new URL('../../fixtures/findings/', import.meta.url));

test.each(readdirSync(FIXTURES).filter((name) => /\.(kaftap|pcap)/.test(name)))(
  '%s has the same findings in every export',
  async (name) => {
    const capture = await openCapture(join(FIXTURES, name));
    const once = await reopened(capture, 'kaftap');
    const twice = await reopened(once, 'pcapng');
    expect(verdicts(once)).toEqual(verdicts(capture));
    expect(findings(once).map(({ fix }) => fix)).toEqual(findings(capture).map(({ fix }) => fix));
    expect(findings(twice)).toEqual(findings(once));
  },
);
