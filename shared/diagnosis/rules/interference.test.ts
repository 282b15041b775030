import { expect, test } from 'vitest';
import { newSecretIds } from '../../../main/capture/secret-ids.ts';
import { findingsOf, recordedCapture } from '../../../main/testing/captures.ts';
import { request, response } from '../../../main/testing/messages.ts';
import { Observer } from '../../observer/observer.ts';
import { CAP_REASON } from '../../rewrite/versions.ts';

const broker = '127.0.0.1:9092';
const changes = [{ path: 'ApiKeys[Metadata].MaxVersion', from: 13, to: 9, reason: CAP_REASON }];
const ApiKeys = [{ ApiKey: 3, MinVersion: 0, MaxVersion: 13 }];
const ask = ['client', request('ApiVersions', 2, {})];
const offer = ['broker', response('ApiVersions', 2, { ApiKeys })];
const leave = ['client'];
const WAYS = {
  works: [ask, offer, ['client', request('Metadata', 9, {})], ['broker', response('Metadata', 9, {})], leave],
  leaves: [ask, offer, leave],
  lingers: [ask, offer, ['client', undefined, 5000]],
  'leaves unanswered': [ask, leave, offer],
};

/** One client's connections through a cap on Metadata: when each starts, and the way it goes. */
async function rulesFor(connections) {
  const capture = await recordedCapture((log) => {
    log.event({
      type: 'start',
      time: 0,
      listen: 'localhost:19092',
      targets: [broker],
      options: { target: broker },
    });
    const capped = (frame) => frame.apiKey === 18 && frame.direction === 'response';
    const recorder = {
      event: (event) => log.event(event),
      frame: (frame) => log.frame(capped(frame) ? { ...frame, notes: { changes } } : frame),
    };
    for (const [at, [time, way]] of connections.entries()) {
      const connection = at + 1;
      log.event({ type: 'open', time, connection, client: '127.0.0.1:40000', broker, nodeId: null });
      const observer = new Observer({ connection, recorder, identify: newSecretIds() });
      for (const [step, [from, bytes, wait = 0]] of WAYS[way].entries()) {
        if (bytes) observer.receive(from, bytes, time + step);
        else observer.close(from, 'fin', time + step + wait);
      }
    }
  });
  return findingsOf(capture).map(({ rule }) => rule);
}

const laterRuns = Array.from({ length: 200 }, (_, run) => `${10_000 + run * 1000} works`);

test.each([
  ['reads the ranges and leaves', ['0 leaves'], ['proxy-interference']],
  ['did so before it was mended', ['0 leaves', ...laterRuns], ['proxy-interference']],
  ['leaves before the ranges come', ['0 leaves unanswered'], []],
  ['drops a spare connection as it starts', ['0 leaves', '20 works'], []],
  ['drops one long after its work', ['0 works', '20 lingers'], []],
  ['dropped one many runs ago', ['0 works', '20 leaves', ...laterRuns], []],
])('under a cap, a client that %s', async (_, connections, rules) => {
  const timed = connections.map((each) => [Number.parseInt(each, 10), each.replace(/^\d+ /, '')]);
  expect(await rulesFor(timed)).toEqual(rules);
});

test.each([
  ['an encrypted alert', 'kafka.example.org', 'localhost', undefined, true],
  ['unknown_ca', 'kafka.example.org', 'localhost', 48, false],
  [
    "an encrypted alert, under the broker's own name",
    'kafka.example.org',
    'kafka.example.org',
    undefined,
    false,
  ],
  ['an encrypted alert, from a local broker', 'localhost', 'localhost', undefined, false],
])('relayed TLS 1.3 that ends with %s', async (_, host, serverName, alert, isKaftap) => {
  const target = `${host}:9093`;
  const capture = await recordedCapture((log) => {
    const about = { time: 1, connection: 1 };
    log.event({ type: 'start', time: 0, listen: 'localhost:19092', targets: [target], options: { target } });
    log.event({ type: 'open', ...about, client: '127.0.0.1:40000', broker: target, nodeId: null });
    for (const step of [
      { from: 'client', step: 'client-hello', serverName },
      { from: 'broker', step: 'server-hello', protocol: 'TLSv1.3' },
      { from: 'broker', step: 'encrypted' },
      { from: 'client', step: 'alert', alert },
    ])
      log.event({ type: 'tls', ...about, leg: 'relayed', ...step });
    log.event({ type: 'close', ...about, by: 'client', how: 'fin' });
  });
  const rules = findingsOf(capture).map(({ rule }) => rule);
  expect(rules.sort()).toEqual([...(isKaftap ? ['proxy-interference'] : []), 'tls-untrusted-chain']);
});
