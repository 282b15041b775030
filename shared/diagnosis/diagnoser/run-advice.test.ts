import { expect, test } from 'vitest';
import { findingsOf, recordedCapture } from '../../../main/testing/captures.ts';
import { CaptureFacts } from '../rules/capture-facts.ts';
import { diagnose } from './diagnose.ts';
import { describeSeen } from './seen.ts';

const about = { time: 1, connection: 1 };
const open = { type: 'open', ...about, client: '127.0.0.1:40000', broker: 'kafka:9093', nodeId: null };

test('a run that saw nothing says what to do for kcat in a script', () => {
  const facts = new CaptureFacts();
  facts.hookedProcesses = new Set();
  expect(describeSeen([], facts).at(-1)).toMatch(/kcat in a script.*--target/);
});

test.each([
  ['relayed TLS', true, '`--tls --listen-tls`'],
  ['TLS in packets', false, '`--keylog`'],
])('the advice for %s works for a client that keeps its TLS', async (_, proxied, advice) => {
  const capture = await recordedCapture((log) => {
    if (proxied)
      log.event({
        type: 'start',
        time: 0,
        listen: 'localhost:19092',
        targets: [open.broker],
        options: { target: open.broker },
      });
    log.event(open);
    for (const [from, step] of [
      ['client', 'client-hello'],
      ['broker', 'server-hello'],
      ['broker', 'encrypted'],
      ['client', 'encrypted'],
    ])
      log.event({ type: 'tls', ...about, leg: 'relayed', from, step });
  });
  expect(diagnose(capture.diagnoser).seen).toContainEqual(expect.stringContaining(advice));
});

test('kcat is named before it has sent a client id', async () => {
  const capture = await recordedCapture((log) => {
    const { broker } = open;
    log.event({ ...open, settingsOf: 'kcat' });
    log.event({
      type: 'dial-failed',
      ...about,
      broker,
      dialled: broker,
      code: 'ENOTFOUND',
      message: 'unknown',
    });
    log.event({ type: 'close', ...about, by: 'kaftap', how: 'reset' });
  });
  expect(findingsOf(capture)).toMatchObject([{ client: 'kcat' }]);
});
