import assert from 'node:assert/strict';
import { expect, it } from 'vitest';
import handshakes from '../../fixtures/tls-handshakes.json' with { type: 'json' };
import { fuzz } from '../../main/testing/fuzz.ts';
import { captureEvent } from '../capture/events.ts';
import { describeEvent } from '../describe/events.ts';
import { TlsObserver } from './observer.ts';

// Each direction of a TLS 1.2 and a TLS 1.3 session between two OpenSSL peers.
const streams = Object.values(handshakes).map((hex) => Buffer.from(hex, 'hex'));

it('starts its fuzzing from handshakes that hold every readable step', () => {
  const steps = new Set(streams.flatMap((stream) => new TlsObserver().feed(stream).map(({ step }) => step)));
  expect([...steps].sort()).toEqual([
    'certificate',
    'certificate-request',
    'client-hello',
    'encrypted',
    'server-hello',
  ]);
});

fuzz('reads damaged TLS records the same however they are split', (random) => {
  const stream = random.mutate(random.pick(streams));
  const observer = new TlsObserver();
  const steps = random.split(stream).flatMap((chunk) => observer.feed(chunk));
  assert.equal(JSON.stringify(steps), JSON.stringify(new TlsObserver().feed(stream)));
  for (const step of steps)
    describeEvent(
      captureEvent.parse({ type: 'tls', time: 0, connection: 1, leg: 'relayed', from: 'client', ...step }),
    );
});
