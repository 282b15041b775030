import assert from 'node:assert/strict';
import { constants } from 'node:crypto';
import { fuzz } from '../../main/testing/fuzz.ts';
import { imported, keyLogOf, pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import { loadRecording } from '../../main/testing/recordings.ts';
import { tlsBroker } from '../../main/testing/tls-sessions.ts';
import { captureEvent } from '../capture/events.ts';
import { LABEL } from '../capture/frame.ts';

const { steps } = loadRecording('kafkajs-plain-ok');
const CBC = { maxVersion: 'TLSv1.2', ciphers: 'ECDHE-ECDSA-AES128-SHA' };
const sessions = await Promise.all(
  [
    {},
    { ciphers: 'TLS_CHACHA20_POLY1305_SHA256', requestCert: true, rejectUnauthorized: false },
    { maxVersion: 'TLSv1.2' },
    CBC,
    { ...CBC, secureOptions: constants.SSL_OP_NO_ENCRYPT_THEN_MAC },
  ].map((options) => tlsBroker(options)(steps)),
);

const wholeFrames = ({ frames }) =>
  frames
    .filter(({ labels, notes }) => labels & LABEL.decrypted && !notes?.problem)
    .map(({ bytes }) => Buffer.from(bytes).toString('hex'));
const sent = new Set(
  wholeFrames(imported(pcapOf(segmentsOf(sessions[0])), undefined, keyLogOf(sessions[0].keyLog))),
);

fuzz('decrypts no frame that was not sent, from damaged records or keys', (random) => {
  const session = random.pick(sessions);
  const at = random.below(session.steps.length);
  const hex = random.mutate(Buffer.from(session.steps[at].hex, 'hex')).toString('hex');
  const damageKeys = random.below(5) === 0;
  const damaged = damageKeys ? session : { steps: session.steps.with(at, { ...session.steps[at], hex }) };
  const keys = keyLogOf(damageKeys ? random.mutate(Buffer.from(session.keyLog)) : session.keyLog);
  const segments = segmentsOf(damaged, { segmentBytes: 30 + random.below(1500) });
  if (random.below(6) === 0) segments.splice(random.below(segments.length), 1);
  const capture = imported(pcapOf(segments), undefined, keys);
  for (const event of capture.events) captureEvent.parse(event);
  assert.ok(sent.size > 0 && wholeFrames(capture).every((frame) => sent.has(frame)));
});
