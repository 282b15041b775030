// A relay with a real log, given frames that are too large to gather freely.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DEFAULT_RECORDING, LogRecorder } from '../../main/capture/log-recorder.ts';
import { LogWriter } from '../../main/capture/log-writer.ts';
import { openCapture, testFolder } from '../../main/testing/captures.ts';
import { request, response, responseBody } from '../../main/testing/messages.ts';
import { labelNames } from '../capture/frame.ts';
import { MAX_GATHERED_BYTES } from '../limits.ts';
import { API } from '../protocol/api-keys.ts';
import { addressRewriter } from '../rewrite/addresses.ts';
import { Relay } from './relay.ts';

const Records = Buffer.alloc(150_000, 'abcdefg');
const same = (one, other) => Buffer.compare(one, other) === 0;
const rewriter = addressRewriter({ locate: () => ({ host: '127.0.0.1', port: 7 }), openListeners() {} });
const fetched = (Host, version = 17) =>
  response('Fetch', version, {
    Responses: [{ Partitions: [{ Records }, { PartitionIndex: 1 }, { PartitionIndex: 2, Records }] }],
    ...(Host && { NodeEndpoints: [{ NodeId: 2, Host, Port: 9092, Rack: null }] }),
  });
const produced = request('Produce', 12, {
  Acks: 1,
  TopicData: [{ Name: 't', PartitionData: [{ Records }] }],
});

function start(limits = {}) {
  const path = join(testFolder(), 'test.kaftap');
  const writer = new LogWriter({ path, replace: false });
  const recorder = new LogRecorder(writer, { ...DEFAULT_RECORDING, ...limits });
  function link(frameHooks = [rewriter]) {
    const forwarded = { client: [], broker: [] };
    const relay = new Relay({
      connection: recorder.nextConnection(),
      recorder,
      largeFrames: recorder,
      identify: recorder.identify,
      frameHooks,
      sockets: {
        forward: (from, bytes) => forwarded[from].push(Buffer.from(bytes)),
        isWriting: () => false,
        forwardClose() {},
        pause: (from, until) => until(() => relay.resume(from)),
        closeBoth: (how, reason) => relay.finish(1, reason, how),
      },
    });
    /** The first and last bytes come one by one, and the buffer is used again. */
    function send(from, bytes, edge = 60) {
      for (let at = 0, step = 0; at < bytes.length; at += step) {
        step = at < edge || at >= bytes.length - edge ? 1 : Math.min(40_000, bytes.length - edge - at);
        const chunk = Buffer.from(bytes.subarray(at, at + step));
        relay.receive(from, chunk, 1);
        chunk.fill(0);
      }
    }
    return { relay, send, got: (from) => Buffer.concat(forwarded[from]) };
  }
  function fetch(frameHooks = undefined, version = 17) {
    const made = link(frameHooks);
    made.send('client', request('Fetch', version));
    return made;
  }
  async function finish() {
    recorder.stop(2);
    await writer.close();
    const capture = await openCapture(path);
    const frames = Array.from({ length: capture.index.frames }, (_, at) => capture.frame(at + 1));
    return { capture, frames, labels: frames.map(({ labels }) => labelNames(labels).join()) };
  }
  return { path, budget: recorder.budget, link, fetch, finish };
}

describe.each([0, 60])('with %i single bytes at each end', (edge) => {
  it('streams interleaved frames to their peers and to the log, whole and with no memory', async () => {
    const { link, fetch, finish, budget } = start();
    const [consumer, producer, answer] = [fetch(), link(), fetched()];
    consumer.send('broker', answer.subarray(0, 200_000), edge);
    producer.send('client', produced.subarray(0, 100_000), edge);
    expect([consumer.got('broker').length, producer.got('client').length]).toEqual([200_000, 100_000]);
    expect(budget.free).toBe(MAX_GATHERED_BYTES);
    consumer.send('broker', answer.subarray(200_000), edge);
    producer.send('client', Buffer.concat([produced.subarray(100_000), produced]), edge);
    expect(same(consumer.got('broker'), answer)).toBe(true);
    expect(same(producer.got('client'), Buffer.concat([produced, produced]))).toBe(true);
    const { frames, labels, capture } = await finish();
    expect([answer, produced, produced].map((sent, at) => same(frames[at + 1].bytes, sent))).toEqual([
      true,
      true,
      true,
    ]);
    expect([labels, capture.index.labels[1], frames[1].notes]).toEqual([['', '', '', ''], 0, undefined]);
  });

  it.each([
    ['broker-2.example.com', 'addresses-rewritten', [{ Host: '127.0.0.1', Port: 7 }]],
    ['localhost', 'addresses-rewritten', [{ Host: '127.0.0.1', Port: 7 }]],
    ['ten-bytes.', 'hint-hidden', []],
    ['kafka', 'hint-hidden', []],
  ])('never lets the address %s through', async (host, label, NodeEndpoints) => {
    const { fetch, finish } = start();
    const [consumer, answer] = [fetch(), fetched(host)];
    consumer.send('broker', answer, edge);
    const got = consumer.got('broker');
    expect(got.length).toBe(answer.length);
    expect(responseBody('Fetch', 17, got).NodeEndpoints).toMatchObject(NodeEndpoints);
    const { frames, labels } = await finish();
    expect([same(frames[1].bytes, answer), same(frames[1].forwarded, got), labels[1]]).toEqual([
      true,
      true,
      label,
    ]);
  });
});

it('forwards all that came of a frame that is cut in its tail', async () => {
  const { fetch, finish } = start();
  const [consumer, cut] = [fetch(), fetched('kafka').subarray(0, -3)];
  consumer.send('broker', cut);
  consumer.relay.close('broker', 'fin', 1);
  expect(same(consumer.got('broker'), cut)).toBe(true);
  expect((await finish()).frames[1]).toMatchObject({ apiKey: API.Fetch, size: cut.length, requestId: 1 });
});

it('writes no secret that a damaged size takes in, and no records of the metadata log', async () => {
  const { link, finish, path } = start();
  const damaged = Buffer.concat([produced, Buffer.from('\0alice\0heron-quartz-41c7')]);
  damaged.writeInt32BE(damaged.length - 4);
  link().send('client', damaged);
  const { send } = link();
  send('client', request('Fetch', 12, { Topics: [{ Topic: '__cluster_metadata' }] }));
  send(
    'broker',
    response('Fetch', 12, { Responses: [{ Partitions: [{ Records: Buffer.alloc(200_000, 'heron') }] }] }),
  );
  expect((await finish()).labels).toEqual(['masked,records-dropped', '', 'masked']);
  expect(readFileSync(path).includes('heron')).toBe(false);
});

it.each([
  [{ maxBytes: 400_000 }, 'large-records-size', ['', 'records-dropped']],
  [{ maxUnwrittenBytes: 300_000 }, 'large-records-disk', ['records-dropped', 'records-dropped']],
])('gives up records, not traffic, with %o', async (limits, code, expected) => {
  const { fetch, finish } = start(limits);
  const [consumers, answer] = [[fetch(), fetch()], fetched()];
  for (const part of [answer.subarray(0, 1000), answer.subarray(1000)])
    for (const { send } of consumers) send('broker', part);
  expect(consumers.map(({ got }) => same(got('broker'), answer))).toEqual([true, true]);
  const { capture, labels, frames } = await finish();
  expect(labels.slice(2)).toEqual(expected);
  expect(frames[3]).toMatchObject({ size: answer.length, notes: { recordBytes: [150_000, 0, 150_000] } });
  expect(capture.notices.map((notice) => notice.code)).toEqual([code, 'large-records-count']);
});

it('can keep large writes whole, and only the outline of large Fetches, with no warning', async () => {
  const { link, fetch, finish, path } = start({ largeFetches: false });
  fetch().send('broker', fetched());
  link().send('client', produced);
  const { capture, labels, frames } = await finish();
  expect([labels, capture.notices]).toEqual([['', 'records-dropped', ''], []]);
  expect(frames[1].notes.recordBytes).toEqual([150_000, 0, 150_000]);
  expect(same(frames[2].bytes, produced)).toBe(true);
  expect(readFileSync(path).length).toBeLessThan(2 * Records.length);
});

describe('the budget', () => {
  const hook = (handle) => [rewriter, { direction: 'response', wants: () => true, handle }];

  it('is taken by a frame that a hook wants whole, until that is written', () => {
    const { fetch, budget } = start();
    const [seen, answer] = [[], fetched()];
    const { send, relay } = fetch(hook((frame) => seen.push(frame.length) && { kind: 'pass' }));
    send('broker', answer);
    expect([seen, budget.free]).toEqual([[answer.length], MAX_GATHERED_BYTES - answer.length]);
    relay.releaseMemory('broker');
    expect(budget.free).toBe(MAX_GATHERED_BYTES);
  });

  it.each([11, 17])('when spent, still lets a hook delay or cut off a Fetch v%i', (version) => {
    const { fetch, budget } = start();
    budget.free = 0;
    const [waits, answer] = [[], fetched(undefined, version)];
    const wait = { kind: 'wait', until: (resume) => waits.push(resume) };
    const delayed = fetch(
      hook(() => (waits.length > 0 ? { kind: 'pass' } : wait)),
      version,
    );
    const cut = fetch(
      hook(() => ({ kind: 'close', how: 'fin', reason: 'asked' })),
      version,
    );
    for (const { send, got } of [delayed, cut]) {
      send('broker', answer, 0);
      expect(got('broker').length).toBe(answer.length - 1);
    }
    waits[0]();
    expect(same(delayed.got('broker'), answer)).toBe(true);
  });

  it('when spent, leaves other large frames unkept, and is whole again after a close', async () => {
    const { link, budget, finish } = start();
    const large = request('PushTelemetry', 0, { Metrics: Records });
    budget.free = large.length;
    const [first, second] = [link(), link()];
    first.send('client', large.subarray(0, 1000));
    second.send('client', large);
    expect(same(second.got('client'), large)).toBe(true);
    first.relay.finish(1);
    expect(budget.free).toBe(large.length);
    expect((await finish()).frames[0].notes.problem).toMatch(/all the memory/);
  });
});
