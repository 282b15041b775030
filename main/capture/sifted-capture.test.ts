import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { requireFilter } from '../../shared/filter/parse.ts';
import { PcapngExporter } from '../../shared/pcap/exporter.ts';
import { PcapImporter } from '../../shared/pcap/importer.ts';
import { openFile } from '../engine/opened-file.ts';
import { openCapture, rowTest, testFolder } from '../testing/captures.ts';
import { request, response } from '../testing/messages.ts';
import { keyLogOf, pcapOf, segmentsOf } from '../testing/packets.ts';
import { loadRecordings } from '../testing/recordings.ts';
import { tlsBroker } from '../testing/tls-sessions.ts';
import { BufferedLog } from './buffered-log.ts';
import { NOT_KEPT, ROW } from './row-index.ts';
import { rowAt, rowJson } from './rows.ts';
import { SiftedCapture } from './sifted-capture.ts';

const fixture = (path) => fileURLToPath(new URL(`../../fixtures/${path}`, import.meta.url));

const FILTERS = [
  'error',
  'api == Produce && error',
  'api == Fetch && direction == response && frame > 20',
  'status == failed',
  'status == ok && error',
  'topic ~ e',
  'topic == orders',
  'topic in {audit other} && direction == response',
  'topic != orders && size < 60',
  'group ~ e',
  'user ~ e && direction == request',
  'client ~ a && latency > 20ms || label == masked',
  'time > 1 && connection in {2 3} || correlation == 3',
  'body.ErrorCode != 0 && broker ~ 1',
  'orders',
];

function listed(capture, filter) {
  const passes = rowTest(capture, { filter });
  const rows = Array.from({ length: capture.index.rows }, (_, row) => row).filter(passes);
  return [
    ...rows.map((row) => JSON.stringify([rowAt(capture, row), rowJson(capture, row)])),
    capture.notices,
  ];
}

/** The buffer is small, so that entries reach the file too. */
function sifted(packets, filter, keys?, rereading = false) {
  const sieve = new SiftedCapture(requireFilter(filter), new BufferedLog(undefined, 4096), rereading);
  onTestFinished(() => sieve.close());
  const importer = new PcapImporter(sieve, sieve.identify, keys);
  importer.feed(packets);
  importer.finish(false);
  const { index } = sieve.capture;
  const passes = rowTest(sieve.capture, { filter });
  const ruledIn = Array.from({ length: index.rows }, (_, row) => row).filter((row) =>
    index.has(row, ROW.ruledIn),
  );
  expect(ruledIn.filter((row) => !passes(row))).toEqual([]);
  return sieve.mustReread ? sifted(packets, filter, keys, true) : sieve.capture;
}

function saved(packets) {
  const path = join(testFolder(), 'packets.pcap');
  writeFileSync(path, packets);
  return path;
}

async function expectSameRows(packets, filters = FILTERS) {
  const whole = await openCapture(saved(packets));
  expect(whole.index.frames).toBeGreaterThan(0);
  for (const filter of filters)
    expect(listed(sifted(packets, filter), filter), filter).toEqual(listed(whole, filter));
}

/** One connection after the other. */
const segmentsOfAll = (connections) =>
  connections.flatMap((connection, at) =>
    segmentsOf(connection, { ports: { client: 50_000 + at, broker: 9092 } }).map((segment) => ({
      ...segment,
      ms: segment.ms + at * 60_000,
    })),
  );
const talk = (...frames) => ({
  steps: frames.map((bytes, at) => ({
    ms: at,
    from: at % 2 ? 'broker' : 'client',
    hex: bytes.toString('hex'),
  })),
});

async function packetsOf(path) {
  const capture = await openCapture(path);
  const parts = [];
  const exporter = new PcapngExporter((bytes) => parts.push(Buffer.from(bytes)));
  for (const connection of capture.connections.keys())
    for (const event of capture.openingOf(connection)) exporter.event(event);
  for (let row = 0; row < capture.index.rows; row++) {
    const [frame, event] = [capture.frameAt(row), capture.eventAt(row)];
    if (frame) exporter.frame(frame);
    if (event) exporter.event(event);
  }
  return Buffer.concat(parts);
}

test.each([
  ['whole', (segments) => pcapOf(segments)],
  ['with packets missing', (segments) => pcapOf(segments.filter((_, at) => at % 11 !== 10))],
  [
    'cut by the snap length, and at its end',
    (segments) => pcapOf(segments, { snapLength: 200 }).subarray(0, -9),
  ],
])('the recorded logins give the rows of a whole capture: %s', (_, file) =>
  expectSameRows(file(segmentsOfAll(loadRecordings())), ['', ...FILTERS]),
);

test("so does tcpdump's own file", () =>
  expectSameRows(readFileSync(fixture('findings/advertised-address-unreachable--confluent-kafka.pcap'))));

// A handshake that fails leaves no frames.
const CASES = readdirSync(fixture('cases')).filter((name) =>
  /(?<!certificate-for-servers)\.kaftap$/.test(name),
);
const SAMPLE = /catch-up|wrong-broker|kip848|idle|open-transaction|out-of-range|auto-create/;

test.each(process.env.KAFTAP_FUZZ_CASES ? CASES : CASES.filter((name) => SAMPLE.test(name)))(
  'so does %s, as packets',
  async (name) => expectSameRows(await packetsOf(fixture(`cases/${name}`))),
);

test('a later login masks a password in an earlier one, even in the file', async () => {
  const login = (token, answer) =>
    talk(
      request('SaslHandshake', 1, { Mechanism: 'PLAIN' }),
      response('SaslHandshake', 1, { Mechanisms: ['PLAIN'] }),
      request('SaslAuthenticate', 2, { AuthBytes: Buffer.from(token) }, 2),
      response('SaslAuthenticate', 2, answer, 2),
    );
  const swapped = login('\0heron-quartz\0orders', { ErrorCode: 58 });
  const packets = pcapOf(
    segmentsOfAll([swapped, ...loadRecordings(), swapped, login('\0orders\0heron-quartz', {})]),
  );
  await expectSameRows(packets, ['api == SaslAuthenticate', 'user ~ heron', 'heron']);
  expect(listed(sifted(packets, ''), '').join()).not.toContain('heron');
});

test('a frame is found by a topic that is named only later', () => {
  const TopicId = 'q1w2e3r4t5y6u7i8o9p0aQ';
  const packets = pcapOf(
    segmentsOfAll([
      talk(
        request('Fetch', 13, { SessionEpoch: -1, Topics: [{ TopicId }] }),
        response('Fetch', 13, {}),
        request('Metadata', 12, {}, 2),
        response('Metadata', 12, { Topics: [{ TopicId, Name: 'audit' }] }, 2),
      ),
    ]),
  );
  expect(listed(sifted(packets, 'topic == audit'), 'topic == audit')[0]).toContain('"api":"Fetch"');
});

test('frames that cannot match are not kept', async () => {
  const produce = (Name, id) => [
    request('Produce', 7, { Acks: 1, TopicData: [{ Name }] }, id),
    response('Produce', 7, { Responses: [{ Name }] }, id),
  ];
  const path = saved(pcapOf(segmentsOfAll([talk(...produce('orders', 1), ...produce('audit', 2))])));
  const source = await openFile(path, { changed() {}, onlyFor: requireFilter('topic == audit') });
  onTestFinished(() => source.close());
  await source.settled();
  const kept = [...source.capture.index.offset.subarray(0, 4)].map((offset) => offset !== NOT_KEPT);
  expect(kept).toEqual([false, false, true, true]);
});

test('frames that are passed over still end errors, follow sessions and wait for answers', async () => {
  const produce = (Name, ErrorCode) => [
    'Produce',
    7,
    { Acks: 1, TopicData: [{ Name }] },
    { Responses: [{ Name, PartitionResponses: [{ ErrorCode }] }] },
  ];
  const fetch = (SessionEpoch, ...names) => {
    const topics = names.map((Topic) => ({ Topic, Partitions: [{}] }));
    return [
      'Fetch',
      11,
      { ReplicaId: -1, SessionEpoch, Topics: topics },
      { SessionId: 7, Responses: topics },
    ];
  };
  const heartbeat = (ErrorCode) => ['Heartbeat', 3, { GroupId: 'billing' }, { ErrorCode }];
  const usual = [produce('orders', 0), heartbeat(0), fetch(-1, 'orders')];
  const exchanges = [
    ...Array.from({ length: 10 }, () => usual).flat(),
    ...[produce('audit', 6), produce('other', 6), heartbeat(27), ...usual, produce('audit', 0)],
    ...[fetch(0, 'orders'), fetch(1), fetch(2, 'audit'), fetch(3), produce('orders', 0)],
  ];
  const frames = exchanges.flatMap(([api, version, asked, answered], id) => [
    request(api, version, asked, id),
    response(api, version, answered, id),
  ]);
  const { steps } = talk(...frames.slice(0, -1));
  const packets = pcapOf(segmentsOfAll([{ steps: [...steps, { ms: 500, from: 'broker', close: 'fin' }] }]));
  await expectSameRows(packets, [...FILTERS, 'topic == audit', 'api == Heartbeat', 'error && status == ok']);
  // A frame that is passed over gets no size.
  expect(sifted(packets, 'topic == audit').index.size[frames.length - 2]).toBe(0);
});

test('frames are passed over by a known topic id, and several to a packet', async () => {
  const ids = {
    orders: 'q1w2e3r4t5y6u7i8o9p0aQ',
    audit: 'z1w2e3r4t5y6u7i8o9p0aQ',
    unnamed: 'y1w2e3r4t5y6u7i8o9p0aQ',
  };
  const Topics = ['orders', 'audit'].map((Name) => ({ Name, TopicId: ids[Name] }));
  const pairs = ['orders', 'orders', 'audit', 'unnamed', 'orders'].flatMap((name, at) => [
    Buffer.concat(
      [0, 1].map((id) =>
        request('Produce', 13, { Acks: 1, TopicData: [{ TopicId: ids[name] }] }, 2 * at + id),
      ),
    ),
    Buffer.concat(
      [0, 1].map((id) => response('Produce', 13, { Responses: [{ TopicId: ids[name] }] }, 2 * at + id)),
    ),
  ]);
  const packets = pcapOf(
    segmentsOfAll([
      talk(request('Metadata', 12, {}, 99), response('Metadata', 12, { Topics }, 99), ...pairs),
    ]),
  );
  await expectSameRows(packets, ['topic == audit', `topic == ${ids.orders}`, `topic == ${ids.unnamed}`]);
  const passedOver = [...sifted(packets, 'topic == audit').index.size.subarray(6, 22)].map((size) => +!size);
  expect(passedOver.join('')).toBe('1111000000001111');
});

test('a session that names the topic only later is followed from its start', async () => {
  const fetch = (SessionEpoch, ...names) => [
    request(
      'Fetch',
      11,
      { ReplicaId: -1, SessionEpoch, Topics: names.map((Topic) => ({ Topic, Partitions: [{}] })) },
      SessionEpoch,
    ),
    response('Fetch', 11, { SessionId: 7 }, SessionEpoch),
  ];
  const frames = [fetch(0, 'orders'), fetch(1), fetch(2, 'audit'), fetch(3)].flat();
  const path = saved(pcapOf(segmentsOfAll([talk(...frames)])));
  const source = await openFile(path, { changed() {}, onlyFor: requireFilter('topic == audit') });
  onTestFinished(() => source.close());
  await source.settled();
  const rows = listed(source.capture, 'topic == audit');
  expect(rows).toEqual(listed(await openCapture(path), 'topic == audit'));
  expect(rows.at(-2)).toMatch(/"id":8,.*orders.*audit/);
});

test('decrypted frames are passed over too, and the others keep their numbers and label', async () => {
  const frames = Array.from({ length: 30 }, (_, id) => {
    const Name = id === 25 ? 'audit' : 'orders';
    return [
      request('Produce', 7, { Acks: 1, TopicData: [{ Name }] }, id),
      response('Produce', 7, { Responses: [{ Name }] }, id),
    ];
  });
  const session = await tlsBroker()(talk(...frames.flat()).steps);
  const read = (filter) => sifted(pcapOf(segmentsOfAll([session])), filter, keyLogOf(session.keyLog));
  const [some, all] = [read('topic == audit'), read('')];
  expect(listed(some, 'topic == audit')).toEqual(listed(all, 'topic == audit'));
  expect(listed(some, 'topic == audit')[0]).toMatch(/"id":51,.*"decrypted"/);
  expect(some.index.size[some.index.rowOfFrame(60)]).toBe(0);
});
