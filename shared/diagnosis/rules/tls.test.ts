import { describe, expect, test } from 'vitest';
import { findingsOf, recordedCapture } from '../../../main/testing/captures.ts';

const broker = '127.0.0.1:9093';
const abandoned = { step: 'failed', from: 'client', cause: 'closed', message: 'the client closed' };
const established = { step: 'established', from: 'client', clientCertificate: false };
const noCertificate = { step: 'failed', from: 'kaftap', cause: 'other', clientCertificate: false };

test.each([
  ['alone', [abandoned], ['tls-untrusted-chain']],
  ['after one that ended well', [established, abandoned], []],
  ['after one that failed later on', [noCertificate, abandoned], ['tls-client-certificate']],
])("a handshake with Kaftap's listener that the client abandons, %s", async (_, steps, rules) => {
  const capture = await recordedCapture((log) => {
    const options = { target: broker, listenTls: true };
    log.event({ type: 'start', time: 0, listen: 'localhost:19092', targets: [broker], options });
    for (const [at, step] of steps.entries()) {
      const about = { time: at, connection: at + 1 };
      log.event({ type: 'open', ...about, client: '127.0.0.1:40000', broker, nodeId: null });
      log.event({ type: 'tls', ...about, leg: 'client', ...step });
      log.event({ type: 'close', ...about, by: step.from, how: 'fin' });
    }
  });
  expect(findingsOf(capture).map(({ rule }) => rule)).toEqual(rules);
});

const hello = { from: 'client', step: 'client-hello' };
const shown = [hello, { from: 'broker', step: 'server-hello' }, { from: 'broker', step: 'encrypted' }];
const finished = [...shown, { from: 'client', step: 'encrypted' }];

test.each([
  ['at the certificate', [shown], 'client', ['tls-untrusted-chain']],
  ['before any answer', [[hello]], 'client', []],
  ['after it is done', [finished], 'client', []],
  ['when another has gone well', [shown, finished], 'client', []],
  [
    'when another has ended in an alert',
    [[...shown, { from: 'client', step: 'alert', alert: 42 }], shown],
    'client',
    ['tls-name-mismatch'],
  ],
  ['because Kaftap stops', [shown], 'kaftap', []],
  ['with packets missing', [[...shown, { type: 'gap', reason: 'lost' }]], 'client', []],
])('a relayed handshake that ends %s', async (_, sessions, by, rules) => {
  const capture = await recordedCapture((log) => {
    for (const [at, steps] of sessions.entries()) {
      const about = { time: at, connection: at + 1 };
      log.event({
        type: 'open',
        ...about,
        client: '10.0.0.1:40000',
        broker: `10.0.1.${at}:9093`,
        nodeId: null,
      });
      for (const step of steps) log.event({ type: 'tls', ...about, leg: 'relayed', ...step });
      log.event({ type: 'close', ...about, by, how: 'fin' });
    }
  });
  expect(findingsOf(capture).map(({ rule }) => rule)).toEqual(rules);
});

describe.each(['client', 'relayed'])("a client's internal_error, on the leg %s", (leg) => {
  const alert = (code) => ({ from: 'client', step: leg === 'client' ? 'failed' : 'alert', alert: code });

  test.each([
    ['in a handshake', [[hello, alert(80)]], ['tls-failed']],
    ['before any ClientHello', [[alert(80)]], []],
    ['in a retry', [[hello, alert(48)], [hello, alert(80)], [alert(80)]], ['tls-untrusted-chain']],
  ])('%s', async (_, sessions, rules) => {
    const capture = await recordedCapture((log) => {
      for (const [at, steps] of sessions.entries()) {
        const about = { time: at, connection: at + 1 };
        log.event({ type: 'open', ...about, client: '127.0.0.1:40000', broker, nodeId: null });
        for (const step of steps) log.event({ type: 'tls', ...about, leg, ...step });
        log.event({ type: 'close', ...about, by: 'client', how: 'fin' });
      }
    });
    expect(findingsOf(capture).map(({ rule }) => rule)).toEqual(rules);
  });
});

describe.each([
  ['relayed', finished, [hello]],
  [
    'broker',
    [{ from: 'broker', step: 'established' }],
    [{ from: 'broker', step: 'failed', cause: 'closed' }],
  ],
])('a close on the ClientHello, on the leg %s', (leg, worked, closed) => {
  test.each([
    ['by a broker that has spoken TLS', broker, []],
    ['by another broker', '127.0.0.1:9092', ['tls-to-plaintext']],
  ])('%s', async (_, second, rules) => {
    const capture = await recordedCapture((log) => {
      for (const [at, [to, steps, by]] of [
        [broker, worked, 'client'],
        [second, closed, 'broker'],
      ].entries()) {
        const about = { time: at, connection: at + 1 };
        log.event({ type: 'open', ...about, client: '127.0.0.1:40000', broker: to, nodeId: null });
        for (const step of steps) log.event({ type: 'tls', ...about, leg, ...step });
        log.event({ type: 'close', ...about, by, how: 'fin' });
      }
    });
    expect(findingsOf(capture).map(({ rule }) => rule)).toEqual(rules);
  });
});

test("a certificate's many names do not crowd its issuer and dates out of a finding", async () => {
  const names = Array.from(
    { length: 40 },
    (_, at) => `orders-kafka-${at}.orders-kafka-brokers.streaming.svc`,
  );
  const dates = { notBefore: '2024-01-02T00:00:00Z', notAfter: '2025-01-02T00:00:00Z' };
  const chain = [{ subject: 'CN=orders-kafka', issuer: 'CN=cluster-ca', names, ...dates }];
  const capture = await recordedCapture((log) => {
    const about = { time: 0, connection: 1 };
    log.event({ type: 'open', ...about, client: '127.0.0.1:40000', broker, nodeId: null });
    log.event({
      type: 'tls',
      ...about,
      leg: 'broker',
      from: 'kaftap',
      step: 'failed',
      cause: 'expired',
      chain,
    });
  });
  expect(findingsOf(capture)[0].evidence).toContain(
    'issued by CN=cluster-ca; valid 2024-01-02 to 2025-01-02',
  );
});
