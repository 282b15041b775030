import { expect, test } from 'vitest';
import { jsonMessage, KIND_AT, MESSAGE_KIND, plaintextMessage } from './framing.ts';
import { HookChannel } from './hook-channel.ts';

const HELLO = { type: 'hello', token: 'right', runtime: 'node', version: '20', pid: 7, name: 'app.js' };
const OPEN = { type: 'open', connection: 5, time: 1, host: 'broker', port: 9092 };
// ApiVersions v0 from client "c".
const REQUEST = Buffer.from('0000000b0012000000000001000163', 'hex');

function channelWith(messages, step = Infinity) {
  const recorded = [];
  let connections = 0;
  const channel = new HookChannel({
    recorder: {
      event: (event) => recorded.push(event),
      frame: ({ apiKey, connection }) => recorded.push({ type: 'frame', apiKey, connection }),
    },
    notice: (event) => recorded.push(event),
    identify: () => undefined,
    nextConnection: () => ++connections,
    admit: (token) => token === 'right',
  });
  const bytes = Buffer.concat(
    messages.map((each) => (each instanceof Uint8Array ? each : jsonMessage(each))),
  );
  let admitted = true;
  for (let at = 0; admitted && at < bytes.length; at += step)
    admitted = channel.feed(bytes.subarray(at, at + step));
  return { channel, recorded, admitted };
}

test.each([1, Infinity])(
  'records a connection under the number of the capture, read %d bytes at a time',
  (step) => {
    const { channel, recorded } = channelWith([HELLO, OPEN, plaintextMessage('client', 5, 2, REQUEST)], step);
    channel.processEnded(3);
    expect(recorded).toMatchObject([
      { type: 'open', connection: 1, broker: 'broker:9092', process: { pid: 7, name: 'app.js' } },
      { type: 'frame', apiKey: 18, connection: 1 },
      { type: 'close', by: 'client' },
    ]);
  },
);

test.each([
  ['a wrong token', { ...HELLO, token: 'wrong' }],
  ['no hello', OPEN],
  ['HTTP', Buffer.from('GET / HTTP/1.1\r\n\r\n')],
])('turns away a peer with %s', (_, first) => {
  const { recorded, admitted } = channelWith([first, OPEN, plaintextMessage('client', 5, 2, REQUEST)]);
  expect({ recorded, admitted }).toEqual({ recorded: [], admitted: false });
});

test('finds the next frame of a connection that was joined inside one', () => {
  const bytes = Buffer.concat([Buffer.from('the rest of a password'), REQUEST]);
  const { recorded } = channelWith([
    HELLO,
    { ...OPEN, midstream: true },
    plaintextMessage('client', 5, 2, bytes),
  ]);
  expect(recorded).toMatchObject([{ type: 'open' }, { type: 'gap' }, { type: 'frame', apiKey: 18 }]);
});

test('counts skipped records as bytes of the response', () => {
  const skipped = plaintextMessage('broker', 5, 3, Uint8Array.of(0, 0, 0, 6));
  skipped[KIND_AT] = MESSAGE_KIND.skipped;
  const start = plaintextMessage('broker', 5, 3, Buffer.from('0000000a00000001', 'hex'));
  const { recorded } = channelWith([HELLO, OPEN, plaintextMessage('client', 5, 2, REQUEST), start, skipped]);
  expect(recorded.map(({ type }) => type)).toEqual(['open', 'frame', 'frame']);
});

test('marks a gap when a channel ends inside a message', () => {
  const { channel, recorded } = channelWith([
    HELLO,
    OPEN,
    plaintextMessage('client', 5, 2, REQUEST).subarray(0, 20),
  ]);
  channel.processEnded(3);
  expect(recorded.map(({ type }) => type)).toEqual(['open', 'gap', 'close']);
});

test.each([
  [[{ type: 'queued' }], ['notice']],
  [
    [{ type: 'queued' }, OPEN],
    ['open', 'close'],
  ],
  [[], []],
])('says that traffic is missing only if a hook that had some sent none: %j', (messages, expected) => {
  const { channel, recorded } = channelWith([HELLO, ...messages]);
  channel.processEnded(3);
  expect(recorded.map(({ type }) => type)).toEqual(expected);
});
