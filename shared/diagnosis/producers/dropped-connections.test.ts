import { expect, test } from 'vitest';
import { findingsOf, recordedCapture } from '../../../main/testing/captures.ts';
import { exchange } from '../../../main/testing/exchange.ts';
import { request } from '../../../main/testing/messages.ts';
import { newFrame } from '../../capture/frame.ts';
import { API } from '../../protocol/api-keys.ts';

/** A connection at each of these seconds gets Metadata and sends a Fetch. A number stands for one that is then `cut`. */
async function findingsAfter(connections) {
  const capture = await recordedCapture((recorder) => {
    for (const [index, each] of connections.entries()) {
      const [seconds, fate] = typeof each === 'number' ? [each, 'cut'] : each;
      const about = { connection: index + 1, time: 1000 * seconds };
      const say = (api, version) => exchange(recorder, about.connection, about.time, api, version, {}, {});
      recorder.event({
        type: 'open',
        ...about,
        client: '127.0.0.1:1',
        broker: '127.0.0.1:9092',
        nodeId: null,
      });
      say('Metadata', 5);
      if (fate.startsWith('works')) say('Fetch', 11);
      if (fate === 'works') continue;
      const frame = newFrame(about.connection, 'client', request('Fetch', 11), about.time);
      recorder.frame({ ...frame, apiKey: API.Fetch, version: 11 });
      if (fate === 'gap') recorder.event({ type: 'gap', ...about, reason: 'lost' });
      recorder.event({ type: 'close', ...about, by: fate === 'quits' ? 'client' : 'broker', how: 'reset' });
    }
  });
  return findingsOf(capture).map(({ rule, severity, resolved }) => [rule, severity, resolved]);
}

const thrice = (fate) => [1, 4, 7].map((seconds) => [seconds, fate]);

test.for([
  ['three drops over seconds', [1, 4, 7], [['connection-dropped', 'error', false]]],
  ['a long outage that ends', [1, 4, 7, [60, 'works']], [['connection-dropped', 'warning', true]]],
  ['a restart behind a load balancer', [1, 4, 7, [12, 'works']], []],
  ['many connections that drop at once', [1, 1, 1, 1], []],
  ['drops with an answer between them', [1, 4, [5, 'works'], 7], []],
  ['connections that work before they drop', thrice('works, then is cut'), []],
  ['a client that closes', thrice('quits'), []],
  ['missing packets', thrice('gap'), []],
])('%s', async ([, connections, findings]) => {
  expect(await findingsAfter(connections)).toEqual(findings);
});
