// The rolling restarts of real clients are in fixtures/scenarios. These are the cases on either side of them.
import { expect, test } from 'vitest';
import { newSecretIds } from '../../../main/capture/secret-ids.ts';
import { findingsOf, recordedCapture } from '../../../main/testing/captures.ts';
import { request, response } from '../../../main/testing/messages.ts';
import { Observer } from '../../observer/observer.ts';

/** Each step is a second, what happens, and to which broker. A connection that is served lists `listed`. */
async function findingsFor(steps, opening = ({ nodeId }) => ({ nodeId })) {
  const capture = await recordedCapture((recorder) => {
    const open = new Map();
    for (const [index, [second, what, nodeId, listed = [1, 2]]] of steps.entries()) {
      const time = Date.UTC(2026, 0, 5) + second * 1000;
      if (what === 'stops') {
        open.get(nodeId).close('broker', 'fin', time);
        continue;
      }
      const about = { time, connection: index + 1, broker: `kafka-${nodeId}:9092` };
      const dial = { ...about, dialled: about.broker };
      const observer = new Observer({ connection: about.connection, recorder, identify: newSecretIds() });
      recorder.event({ type: 'open', ...about, client: '127.0.0.1:40000', ...opening({ nodeId }) });
      if (what === 'refuses') {
        recorder.event({ type: 'dial-failed', ...dial, code: 'ECONNREFUSED', message: 'connection refused' });
        observer.close('client', 'fin', time);
        continue;
      }
      const Brokers = listed.map((NodeId) => ({ NodeId, Host: `kafka-${NodeId}`, Port: 9092 }));
      recorder.event({ type: 'connected', ...dial });
      observer.receive('client', request('Metadata', 1), time);
      observer.receive('broker', response('Metadata', 1, { Brokers }), time);
      open.set(nodeId, observer);
    }
  });
  return findingsOf(capture).map(
    ({ rule, severity, resolved }) => `${rule} ${severity}${resolved ? ' resolved' : ''}`,
  );
}

const secondStops = [
  [0, 'serves', 1],
  [0, 'serves', 2],
  [5, 'stops', 2],
  [5, 'refuses', 2],
];
const onlyStops = [
  [0, 'serves', 1, [1]],
  [5, 'stops', 1],
  [5.1, 'refuses', 1],
];

test.each([
  ['the client moves on from a broker that stopped', secondStops, []],
  [
    'it keeps dialling one that the cluster dropped',
    [...secondStops, [6, 'serves', 1, [1]], [60, 'refuses', 2]],
    [],
  ],
  [
    'it keeps dialling one that is still listed',
    [...secondStops, [60, 'refuses', 2]],
    ['broker-unreachable error'],
  ],
  [
    'that broker returns',
    [...secondStops, [60, 'refuses', 2], [61, 'serves', 2]],
    ['broker-unreachable warning resolved'],
  ],
  ['the only broker stops', onlyStops, ['broker-unreachable error']],
  ['the only broker returns', [...onlyStops, [9, 'serves', 1, [1]]], ['broker-unreachable warning resolved']],
  [
    'the first dial meets a broker as it stops',
    [
      [0, 'serves', 1],
      [5, 'refuses', 2],
      [6, 'serves', 1, [1]],
    ],
    [],
  ],
  [
    'a listed broker never answers',
    [
      [0, 'serves', 1],
      [5, 'refuses', 2],
      [6, 'serves', 1],
    ],
    ['advertised-address-unreachable error'],
  ],
])('%s', async (_, steps, expected) => {
  expect(await findingsFor(steps)).toEqual(expected);
});

test.each([
  [
    'goes on to the next',
    [
      [0, 'refuses', 2],
      [0.1, 'serves', 1],
    ],
    'warning',
  ],
  [
    'keeps dialling it',
    [
      [0, 'refuses', 2],
      [0.1, 'serves', 1],
      [1, 'refuses', 2],
    ],
    'error',
  ],
  [
    'had reached another before',
    [
      [0, 'serves', 1],
      [1, 'refuses', 2],
    ],
    'error',
  ],
  [
    'reaches another much later',
    [
      [0, 'refuses', 2],
      [60, 'serves', 1],
    ],
    'error',
  ],
  [
    'fails while another process works',
    [
      [0, 'refuses', 2],
      [0.1, 'serves', 3],
    ],
    'error',
  ],
])('a hooked process that meets a dead bootstrap address and %s', async (_, steps, severity) => {
  const opening = ({ nodeId }) => ({
    nodeId: null,
    process: { pid: nodeId === 3 ? 200 : 100, name: 'Billing', runtime: 'jvm', version: '17' },
  });
  expect(await findingsFor(steps, opening)).toEqual([`broker-unreachable ${severity}`]);
});
