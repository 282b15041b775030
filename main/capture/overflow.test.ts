import { readFileSync, statSync } from 'node:fs';
import { expect, it } from 'vitest';
import { decodeFrame } from '../../shared/capture/decode.ts';
import { labelNames } from '../../shared/capture/frame.ts';
import { findingsOf, openCapture } from '../testing/captures.ts';
import { request, response, sized } from '../testing/messages.ts';
import { temporaryPath } from '../testing/proxy-rig.ts';
import { loadRecording, loadRecordings, replay } from '../testing/recordings.ts';
import { DEFAULT_RECORDING, LogRecorder } from './log-recorder.ts';
import { LogWriter } from './log-writer.ts';

const LIMIT = 100_000;
const RESERVE = 256 * 1024;
const step = (from, bytes) => ({ ms: 0, from, hex: bytes.toString('hex') });
const exchange = (api, version, asked, answered) => [
  step('client', request(api, version, asked)),
  step('broker', response(api, version, answered)),
];
const metadata = (errorOf = (_index) => 0, prefix = 'topic') => {
  const Topics = Array.from({ length: 500 }, (_, index) => ({
    Name: `${prefix}-${index}`,
    ErrorCode: errorOf(index),
    Partitions: [{}, {}],
  }));
  return exchange('Metadata', 1, { Topics: null }, { Topics });
};
const times = (count, steps) => new Array(count).fill(steps).flat();
const refused = (user) => [
  ...exchange('SaslHandshake', 0, { Mechanism: 'PLAIN' }, {}),
  step('client', sized(`\0${user}\0wrong`)),
  { ms: 0, from: 'broker', close: 'fin' },
];
const rulesOf = (capture) => findingsOf(capture).map(({ rule }) => rule);

async function record(limits, connections) {
  const path = temporaryPath();
  const writer = new LogWriter({ path, replace: false });
  const recorder = new LogRecorder(writer, { ...DEFAULT_RECORDING, ...limits });
  for (const [index, steps] of connections.entries())
    replay({ steps }, recorder, {
      identify: recorder.identify,
      connection: index + 1,
      start: 1.7e12 + index * 1e6,
    });
  recorder.tick(0);
  recorder.tick(0);
  recorder.event({ type: 'stop', time: 1.7e12 + connections.length * 1e6 });
  await writer.close();
  return { capture: await openCapture(path), size: statSync(path).size, path };
}

it.for([true, false])('holds the size limit for Metadata, and says so (records: %s)', async (records) => {
  const { capture, size } = await record({ maxBytes: LIMIT, records }, [times(50, metadata())]);
  expect(size).toBeLessThan(LIMIT + 1000);
  expect(capture.notices).toMatchObject([{ code: 'capture-size-limit' }]);
  expect(capture.index.frames + capture.droppedFrames).toBe(100);
  expect(rulesOf(capture)).toEqual([]);
});

it.for(loadRecordings())(
  'invents no finding past the limit, and finds a failed login: $name',
  async ({ steps }) => {
    const whole = (await record({}, [steps])).capture;
    // The limit falls before the connection, and then at places all through it.
    for (const maxFrames of [0, 1, 3, 4, 5, 7]) {
      const { capture } = await record({ maxFrames }, [steps]);
      expect(rulesOf(whole)).toEqual(expect.arrayContaining(rulesOf(capture)));
      expect(capture.index.frames + capture.droppedFrames).toBe(whole.index.frames);
      if (maxFrames === 0 && whole.history(1).served === 0)
        expect(findingsOf(capture)).toEqual(findingsOf(whole));
    }
  },
);

const STORMS = {
  'one refused client': () => new Array(600).fill(refused('alice')),
  'ever new users': () => Array.from({ length: 600 }, (_, index) => refused(`user-${index}`)),
  'good logins': () => new Array(300).fill(loadRecording('kafkajs-plain-ok').steps),
  'large errors': () => [Array.from({ length: 60 }, (_, index) => metadata(() => 3, `t${index}`)).flat()],
};

it.for(Object.keys(STORMS))('stays near the limit and finds new failures after %s', async (storm) => {
  const denied = [...metadata(), ...metadata(), ...metadata((index) => (index === 400 ? 29 : 3))];
  const wrongPassword = loadRecording('java-plain-wrong-password').steps;
  const { capture, size } = await record({ maxBytes: LIMIT }, [...STORMS[storm](), wrongPassword, denied]);
  expect(size).toBeLessThan(LIMIT + RESERVE);
  expect(capture.droppedFrames).toBeGreaterThan(0);
  const summaries = findingsOf(capture).map(({ summary }) => summary);
  expect(summaries).toContain('The broker rejected the PLAIN login of user “heidi”.');
  expect(summaries).toContain("The client's principal is not allowed to Describe topic “topic-400”.");
  const last = capture.frame(capture.index.frames);
  expect(labelNames(last.labels)).toEqual(['shortened']);
  expect(decodeFrame(last).body.Topics.at(-1)).toMatchObject({ Name: 'topic-400', ErrorCode: 29 });
});

it('keeps another user who fails like the storm before', async () => {
  const { capture } = await record({ maxBytes: LIMIT }, [...STORMS['one refused client'](), refused('bob')]);
  expect([...capture.connections.values()].at(-1).user).toBe('bob');
});

it('masks a password given as the user name in a login that was held back', async () => {
  const login = (token) => [...refused('').slice(0, 2), step('client', sized(token)), refused('').at(-1)];
  const { path, capture } = await record({ maxFrames: 0 }, [
    login('\0bob\0hunter2!'),
    login('\0hunter2!\0x'),
  ]);
  expect(capture.index.frames).toBe(6);
  expect(readFileSync(path).includes('hunter2!')).toBe(false);
});

it('keeps a connection that is met with silence', async () => {
  const silent = [[step('client', request('ApiVersions', 0))]];
  const expected = rulesOf((await record({}, silent)).capture);
  expect(expected).toHaveLength(1);
  expect(rulesOf((await record({ maxFrames: 0 }, silent)).capture)).toEqual(expected);
});
