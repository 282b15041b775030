import { write } from 'node:fs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { decodeFrame } from '../../shared/capture/decode.ts';
import { labelNames } from '../../shared/capture/frame.ts';
import { apiName } from '../../shared/protocol/schemas.ts';
import { request, response, sized } from '../testing/messages.ts';
import { readLog, temporaryPath } from '../testing/proxy-rig.ts';
import { replay } from '../testing/recordings.ts';
import { DEFAULT_RECORDING, LogRecorder } from './log-recorder.ts';
import { LogWriter } from './log-writer.ts';

const RECORDS = Buffer.alloc(10_000, 'card 4111 ');
const exchange = (api, version, asked, answered) => [
  { ms: 0, from: 'client', hex: request(api, version, asked).toString('hex') },
  { ms: 0, from: 'broker', hex: response(api, version, answered).toString('hex') },
];
const produce = (ErrorCode = 0) =>
  exchange(
    'Produce',
    9,
    { Acks: 1, TopicData: [{ Name: 'orders', PartitionData: [{ Records: RECORDS }] }] },
    { Responses: [{ PartitionResponses: [{ ErrorCode }] }] },
  );
const fetch = exchange(
  'Fetch',
  12,
  {},
  { Responses: [{ Partitions: [{ HighWatermark: 7n, Records: RECORDS }] }] },
);
const failedLogin = [
  ...exchange('SaslHandshake', 0, { Mechanism: 'PLAIN' }, {}),
  { ms: 0, from: 'client', hex: sized('\0alice\0wrong').toString('hex') },
  { ms: 0, from: 'broker', close: 'fin' },
];

/** Records one connection for each list of steps. The disk takes nothing until all of them are over. */
async function record(limits, ...connections) {
  const path = temporaryPath();
  const writer = new LogWriter({ path, replace: false });
  const recorder = new LogRecorder(writer, { ...DEFAULT_RECORDING, ...limits });
  for (const [index, steps] of connections.entries()) replay({ steps }, recorder, { connection: index + 1 });
  const waiting = writer.appended - writer.written;
  recorder.event({ type: 'stop', time: 0 });
  await writer.close();
  const { frames, events } = readLog(path);
  return {
    frames,
    waiting,
    names: frames.map(({ apiKey, direction, labels }) =>
      [apiName(apiKey), direction, ...labelNames(labels)].join(' '),
    ),
    events: events.filter(({ type }) => !['open', 'connected', 'stop'].includes(type)),
  };
}

const LOGIN_NAMES = [
  'SaslHandshake request',
  'SaslHandshake response',
  'SaslAuthenticate request raw-sasl masked',
];

it('keeps every field but the records when told not to keep those', async () => {
  const { frames, names, events } = await record({ records: false }, [...produce(), ...fetch]);
  expect(names).toEqual([
    'Produce request records-dropped',
    'Produce response',
    'Fetch request',
    'Fetch response records-dropped',
  ]);
  expect(frames.some(({ bytes }) => Buffer.from(bytes).includes('card'))).toBe(false);
  expect(frames[3].size).toBeGreaterThan(RECORDS.length);
  expect(decodeFrame(frames[3]).body.Responses[0].Partitions[0].HighWatermark).toBe(7n);
  expect(events).toEqual([]);
});

it('adds only logins, errors and closes past the frame limit, and counts the rest', async () => {
  const { names, events, frames } = await record(
    { maxFrames: 2 },
    [...fetch, ...produce(), ...produce(6)],
    failedLogin,
  );
  expect(names).toEqual([
    'Fetch request',
    'Fetch response',
    'Produce request records-dropped',
    'Produce response',
    ...LOGIN_NAMES,
  ]);
  expect(frames.map(({ requestId }) => requestId)).toEqual([0, 1, 0, 3, 0, 5, 0]);
  expect(events).toMatchObject([
    { code: 'capture-frame-limit' },
    { type: 'gap', connection: 1 },
    { type: 'close', connection: 2 },
    { type: 'dropped', frames: 2 },
  ]);
});

it('bounds what waits for a slow disk, counts what it drops, and keeps room for a login', async () => {
  const { names, events, waiting } = await record(
    { maxUnwrittenBytes: 100_000 },
    new Array(500).fill(produce()).flat(),
    failedLogin,
  );
  expect(waiting).toBeLessThanOrEqual(100_000);
  expect(names.slice(-3)).toEqual(LOGIN_NAMES);
  expect(events).toMatchObject([
    { message: 'The disk did not keep up, so some frames were relayed but not recorded.' },
    { type: 'gap', connection: 1 },
    { type: 'close', connection: 2 },
    { type: 'dropped', frames: 1003 - names.length },
  ]);
});

it('hands a quiet log to the disk within a second, so that a kill loses no more', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  let handed = 0;
  const writer = new LogWriter(
    { path: temporaryPath(), replace: false },
    (file) =>
      ([bytes], position, done) => {
        handed = position + bytes.length;
        write(file, bytes, 0, bytes.length, position, done);
      },
  );
  replay({ steps: failedLogin }, new LogRecorder(writer, DEFAULT_RECORDING));
  vi.advanceTimersByTime(999);
  expect(handed).toBe(writer.appended);
  await writer.close();
});
