import { describe, expect, test } from 'vitest';
import { newSecretIds } from '../../main/capture/secret-ids.ts';
import {
  layoutNamed,
  loadSamples,
  request,
  response,
  responseBody,
  sized,
} from '../../main/testing/messages.ts';
import { MemoryRecorder } from '../../main/testing/recordings.ts';
import { inChunksOf } from '../../main/testing/run-relay.ts';
import { decodeFrame } from '../capture/decode.ts';
import { LABEL } from '../capture/frame.ts';
import { readMessage } from '../protocol/reader.ts';
import { Relay } from '../relay/relay.ts';
import { ERRORS_OF } from './error-table.ts';
import { Injector } from './injector.ts';
import { FaultRules } from './rule-set.ts';

function split(bytes) {
  const frames = [];
  for (let at = 0; at < bytes.length; at += frames.at(-1).length)
    frames.push(bytes.subarray(at, at + 4 + bytes.readInt32BE(at)));
  return frames;
}

function start(chunkSize, ...texts) {
  const rules = new FaultRules();
  const set = (on, ...all) => rules.set(all.map((rule) => ({ rule, on })));
  set(true, ...texts);
  const recorder = new MemoryRecorder();
  const forwarded = { client: [], broker: [] };
  const rig = { closed: false, replaced: 0, time: 0, timers: [] };
  const relay = new Relay({
    connection: 1,
    recorder,
    identify: newSecretIds(),
    frameHooks: new Injector({
      rules,
      broker: () => ['1'],
      replaceBroker: async () => void rig.replaced++,
      now: () => rig.time,
      after: (ms, action) => rig.timers.push({ at: rig.time + ms, action }),
    }).frameHooks(),
    sockets: {
      forward: (from, bytes) => forwarded[from].push(Buffer.from(bytes)),
      isWriting: () => true,
      forwardClose() {},
      pause: (from, until) => until(() => relay.resume(from, rig.time)),
      closeBoth(how, reason) {
        rig.closed = true;
        relay.finish(rig.time, reason, how);
      },
    },
  });
  return Object.assign(rig, {
    rules,
    set,
    recorder,
    send(from, ...frames) {
      for (const chunk of inChunksOf(chunkSize)(Buffer.concat(frames)))
        if (!rig.closed) relay.receive(from, chunk, rig.time);
    },
    pass(ms) {
      rig.time += ms;
      const due = rig.timers.filter(({ at }) => at <= rig.time);
      rig.timers = rig.timers.filter(({ at }) => at > rig.time);
      for (const { action } of due) action();
    },
    /** The frames that the other side has got since the last call. */
    from: (side) => split(Buffer.concat(forwarded[side].splice(0))),
    labelled: () => recorder.frames.map(({ labels }) => (labels & LABEL.injected) !== 0),
  });
}

const produce = (id, Acks = 1, names = ['orders']) =>
  request(
    'Produce',
    9,
    { Acks, TopicData: names.map((Name) => ({ Name, PartitionData: [{ Index: 3 }] })) },
    id,
  );
const heartbeat = (id) => request('Heartbeat', 4, { GroupId: 'g' }, id);
const beat = (id) => response('Heartbeat', 4, {}, id);
const ids = (frames) => frames.map((frame) => frame.readInt32BE(4));
const TOKEN = Buffer.from('\0alice\0a-secret-password');

function shakeHands(rig, version, Mechanism = 'PLAIN') {
  rig.send('client', request('SaslHandshake', version, { Mechanism }));
  rig.send('broker', response('SaslHandshake', version));
  rig.from('client');
  rig.from('broker');
}

function logIn(rig, SessionLifetimeMs = 0) {
  shakeHands(rig, 1);
  rig.send('client', request('SaslAuthenticate', 2, { AuthBytes: TOKEN }));
  rig.send('broker', response('SaslAuthenticate', 2, { SessionLifetimeMs }));
  rig.from('client');
  return responseBody('SaslAuthenticate', 2, rig.from('broker')[0]);
}

describe.each([1, 10_000])('in chunks of %i bytes', (size) => {
  test('an error takes its turn among the responses, and the broker never sees its request', () => {
    const rig = start(size, 'error MESSAGE_TOO_LARGE');
    rig.send('client', heartbeat(1), produce(2), heartbeat(3));
    expect(rig.from('broker')).toEqual([]);
    rig.send('broker', beat(1));
    rig.send('broker', beat(3));
    expect(rig.from('client')).toEqual([heartbeat(1), heartbeat(3)]);
    expect(ids(rig.from('broker'))).toEqual([1, 2, 3]);
    expect(rig.labelled()).toEqual([false, false, true, true, false, false]);
    expect(rig.rules.status()).toMatchObject([{ hits: 1 }]);
  });

  test('another topic in the same request is told to retry', () => {
    const rig = start(size, 'error MESSAGE_TOO_LARGE when topic == orders');
    rig.send('client', produce(1, 1, ['orders', 'audit']));
    expect(responseBody('Produce', 9, rig.from('broker')[0]).Responses).toMatchObject([
      { Name: 'orders', PartitionResponses: [{ Index: 3, ErrorCode: 10, BaseOffset: -1n }] },
      { Name: 'audit', PartitionResponses: [{ ErrorCode: 7 }] },
    ]);
  });

  test('with acks=0, an error only closes, and there is no reply to lose', () => {
    const rig = start(size, 'lose-reply', 'error MESSAGE_TOO_LARGE');
    rig.send('client', produce(1, 0));
    expect([rig.from('client'), rig.from('broker'), rig.closed]).toEqual([[], [], true]);
    expect(rig.rules.status()).toMatchObject([{ hits: 0 }, { hits: 1 }]);
  });

  test('a lost reply is recorded, after its request has reached the broker', () => {
    const rig = start(size, 'lose-reply when api == Produce');
    rig.send('client', heartbeat(1), produce(2));
    rig.send('broker', beat(1), response('Produce', 9, {}, 2));
    expect([rig.from('client').length, ids(rig.from('broker')), rig.closed]).toEqual([2, [1], true]);
    expect(rig.labelled()).toEqual([false, true, false, true]);
  });

  test('a delayed response holds back those behind it, and is recorded when it is sent', () => {
    const rig = start(size, 'delay 3s times 1');
    rig.send('client', heartbeat(1), heartbeat(2));
    rig.send('broker', beat(1), beat(2));
    rig.pass(2999);
    expect(rig.from('broker')).toEqual([]);
    rig.pass(1);
    expect(rig.from('broker')).toEqual([beat(1), beat(2)]);
    expect(rig.recorder.frames.map(({ time }) => time)).toEqual([0, 0, 3000, 3000]);
  });

  test.each([
    [0, undefined],
    [4, 2000],
  ])('throttling answers Heartbeat v%i at once, and then reads nothing for its time', (version, told) => {
    const rig = start(size, 'throttle 2s times 1');
    rig.send('client', request('Heartbeat', version, {}, 1), heartbeat(2));
    rig.pass(500);
    rig.send('broker', response('Heartbeat', version, {}, 1));
    expect(responseBody('Heartbeat', version, rig.from('broker')[0]).ThrottleTimeMs).toBe(told);
    rig.pass(1999);
    expect(rig.from('client')).toHaveLength(1);
    rig.pass(1);
    expect(rig.from('client')).toEqual([heartbeat(2)]);
  });

  test('an idle Fetch of a session fails for the partitions that earlier ones named', () => {
    const rig = start(size, 'error OFFSET_OUT_OF_RANGE when topic == orders && client == nobody');
    const Topics = [{ Topic: 'orders', Partitions: [{ Partition: 0 }, { Partition: 1 }] }];
    rig.send('client', request('Fetch', 12, { Topics }, 1));
    rig.send('broker', response('Fetch', 12, { SessionId: 7 }, 1));
    rig.set(true, 'error OFFSET_OUT_OF_RANGE when topic == orders');
    const ForgottenTopicsData = [{ Topic: 'orders', Partitions: [0] }];
    rig.send('client', request('Fetch', 12, { SessionId: 7, SessionEpoch: 1, ForgottenTopicsData }, 2));
    expect(responseBody('Fetch', 12, rig.from('broker')[1])).toMatchObject({
      ErrorCode: 0,
      SessionId: 0,
      Responses: [{ Topic: 'orders', Partitions: [{ PartitionIndex: 1, ErrorCode: 1, HighWatermark: -1n }] }],
    });
  });

  test.each([
    [0, 0],
    [1, 7],
  ])('a throttled Fetch of epoch %i has no records, and the next one has them', (SessionEpoch, SessionId) => {
    const rig = start(size, 'throttle 2s');
    const Responses = [{ Topic: 'orders', Partitions: [{ Records: Buffer.from('records') }] }];
    const fetch = (id) => {
      rig.send('client', request('Fetch', 12, { SessionEpoch }, id));
      rig.pass(2000);
      rig.send('broker', response('Fetch', 12, { SessionId: 7, Responses }, id));
      return responseBody('Fetch', 12, rig.from('broker')[0]);
    };
    const throttled = { ThrottleTimeMs: 2000, SessionId, Responses: [] };
    expect([1, 2, 3].map(fetch)).toMatchObject([
      throttled,
      { ThrottleTimeMs: 0, Responses: [{}] },
      throttled,
    ]);
  });

  test.each([
    [['PLAIN', 'OAUTHBEARER'], ['OAUTHBEARER']],
    [['PLAIN'], ['GSSAPI']],
  ])('a refused mechanism is left out of the broker’s %j', (Mechanisms, listed) => {
    const rig = start(size, 'error UNSUPPORTED_SASL_MECHANISM');
    rig.send('client', request('SaslHandshake', 1, { Mechanism: 'PLAIN' }));
    expect(Buffer.concat(rig.from('client')).includes('PLAIN')).toBe(false);
    rig.send('broker', response('SaslHandshake', 1, { ErrorCode: 33, Mechanisms }));
    expect(responseBody('SaslHandshake', 1, rig.from('broker')[0])).toEqual({
      ErrorCode: 33,
      Mechanisms: listed,
    });
    expect(rig.closed).toBe(true);
  });

  test('a raw login is refused by a close, and its password is neither forwarded nor kept', () => {
    const rig = start(size, 'refuse-login when user == alice');
    shakeHands(rig, 0);
    rig.send('client', sized(TOKEN));
    rig.pass(100);
    expect([rig.from('client'), rig.from('broker'), rig.closed]).toEqual([[], [], true]);
    expect(Buffer.from(rig.recorder.frames[2].bytes).includes('a-secret')).toBe(false);
  });

  test('a raw OAuth login gets the challenge first', () => {
    const rig = start(size, 'refuse-login times 1');
    shakeHands(rig, 0, 'OAUTHBEARER');
    rig.send('client', sized('n,,\x01auth=Bearer abc\x01\x01'));
    expect([rig.from('broker'), rig.closed]).toEqual([[sized('{"status":"invalid_token"}')], false]);
    rig.send('client', sized('\x01'));
    rig.pass(100);
    expect([rig.from('client'), rig.from('broker'), rig.closed]).toEqual([[], [], true]);
  });

  test('the reply to a raw token can be lost', () => {
    const rig = start(size, 'lose-reply when api == SaslAuthenticate');
    shakeHands(rig, 0);
    rig.send('client', sized(TOKEN));
    rig.send('broker', sized(''));
    expect([rig.from('client'), rig.from('broker'), rig.closed]).toEqual([[sized(TOKEN)], [], true]);
  });

  test('a session is announced, and the first request after its end closes the connection', () => {
    const rig = start(size, 'expire-session 10s');
    expect(logIn(rig).SessionLifetimeMs).toBe(10_000n);
    rig.pass(10_001);
    expect(rig.closed).toBe(false);
    rig.send('client', heartbeat(5));
    expect([rig.from('client'), rig.closed]).toEqual([[], true]);
  });

  test('a re-authentication waits for earlier responses and a new connection, also once the rule is off', async () => {
    const rig = start(size, 'expire-session 10s');
    expect(logIn(rig, 4000).SessionLifetimeMs).toBe(4000n);
    rig.set(false, 'expire-session 10s');
    rig.pass(20_000);
    const handshake = request('SaslHandshake', 1, { Mechanism: 'PLAIN' }, 6);
    rig.send('client', heartbeat(5), handshake);
    expect(rig.replaced).toBe(0);
    rig.send('broker', beat(5));
    expect([rig.replaced, rig.from('client')]).toEqual([1, [heartbeat(5)]]);
    await Promise.resolve();
    expect(rig.from('client')).toEqual([handshake]);
  });
});

test('switching a rule on again renews its times, and keeps its hits', () => {
  const rule = 'error NOT_COORDINATOR times 1';
  const rig = start(1000, rule);
  rig.send('client', heartbeat(1), heartbeat(2));
  expect(() => rig.set(true, 'nonsense')).toThrow();
  expect(rig.rules.status()).toEqual([{ rule, on: true, hits: 1, left: 0 }]);
  rig.set(false, rule);
  rig.set(true, rule);
  expect(rig.rules.status()).toEqual([{ rule, on: true, hits: 1, left: 1 }]);
});

test("every version of each API, as Kafka's classes write it, gets a sound response with the error", () => {
  const samples = loadSamples().filter(
    ({ apiKey, direction, kind }) => ERRORS_OF.has(apiKey) && direction === 'request' && kind === 'POPULATED',
  );
  expect(samples.length).toBeGreaterThan(200);
  for (const { api, version, frame } of samples) {
    const rig = start(1e6, 'error UNKNOWN_SERVER_ERROR');
    const bytes = Buffer.from(frame, 'hex');
    rig.send('client', bytes);
    if (api === 'Metadata') {
      expect(readMessage(rig.from('client')[0], layoutNamed(api, version, 'request')).body.Topics).toEqual(
        [],
      );
      rig.send('broker', response(api, version, { Brokers: [{ NodeId: 1 }] }, bytes.readInt32BE(8)));
    }
    const { errors, problem } = decodeFrame(rig.recorder.frames.at(-1));
    expect([api, version, rig.from('client'), problem, errors[0]?.code]).toEqual([
      api,
      version,
      [],
      undefined,
      -1,
    ]);
  }
});
