import { constants } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { leakedSecrets, searchable } from '../../main/testing/leaks.ts';
import { ImportRecorder, imported, keyLogOf, pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import { loadRecording } from '../../main/testing/recordings.ts';
import { tlsText } from '../../main/testing/tls-fixtures.ts';
import { tlsBroker } from '../../main/testing/tls-sessions.ts';
import { LABEL } from '../capture/frame.ts';
import { KEY_WAIT_MS } from '../limits.ts';
import { KeyLog } from '../tls/key-log.ts';
import { PcapImporter } from './importer.ts';

const login = loadRecording('kafkajs-plain-ok');
const steps = login.steps.filter((step) => 'hex' in step);
const bytesOf = ({ frames }) => frames.map(({ bytes }) => Buffer.from(bytes).toString('hex'));
const PLAINTEXT = bytesOf(imported(pcapOf(segmentsOf({ steps }))));
const tlsSteps = ({ events }) =>
  events.flatMap(({ type, from, step }) => (type === 'tls' ? `${from} ${step}` : []));

function packetsOf(sessions, segmentBytes = 1448) {
  return sessions.flatMap((session, at) =>
    segmentsOf(session, { segmentBytes, ports: { client: 50000 + at, broker: 31234 } }),
  );
}

const decrypted = (segments, keyLog) => imported(pcapOf(segments), undefined, keyLogOf(keyLog));
const tls12 = (ciphers, secureOptions = 0) => ({ maxVersion: 'TLSv1.2', ciphers, secureOptions });
const RSA = { key: tlsText('client.key'), cert: tlsText('client.pem') };

it.each([
  ...['AES_128_GCM_SHA256', 'AES_256_GCM_SHA384', 'CHACHA20_POLY1305_SHA256'].map((name) => ({
    ciphers: `TLS_${name}`,
  })),
  ...['AES128-GCM-SHA256', 'AES256-GCM-SHA384', 'CHACHA20-POLY1305'].map((name) =>
    tls12(`ECDHE-ECDSA-${name}`),
  ),
  ...['AES128-SHA', 'AES256-SHA', 'AES128-SHA256', 'AES256-SHA384'].flatMap((name) =>
    [0, constants.SSL_OP_NO_ENCRYPT_THEN_MAC].map((option) => tls12(`ECDHE-ECDSA-${name}`, option)),
  ),
  tls12('AES256-SHA256'),
])(
  'gives the frames of the plaintext under $ciphers $secureOptions, whole and byte by byte',
  async (options) => {
    const session = await tlsBroker({ ...options, ...(options.ciphers.startsWith('AES') && RSA) })(
      steps,
      options,
    );
    for (const segmentBytes of [1448, 1]) {
      const capture = decrypted(packetsOf([session], segmentBytes), session.keyLog);
      expect(bytesOf(capture)).toEqual(PLAINTEXT);
      expect(capture.frames.every(({ labels }) => labels & LABEL.decrypted)).toBe(true);
      expect(capture.notices).toEqual({});
      const secrets = session.keyLog.match(/\w+$/gm).map((hex) => Buffer.from(hex, 'hex'));
      expect(leakedSecrets(searchable(capture.entries), [...secrets, ...login.secrets])).toEqual([]);
    }
  },
);

it('reads a retried hello, and the certificates of both sides', async () => {
  const session = await tlsBroker({ ecdhCurve: 'P-384', requestCert: true, rejectUnauthorized: false })(
    steps,
    { ...RSA, ecdhCurve: 'X25519:P-384' },
  );
  const capture = decrypted(packetsOf([session]), session.keyLog);
  const hellos = ['client client-hello', 'broker server-hello'];
  const proofs = ['broker certificate-request', 'broker certificate', 'client certificate'];
  expect(tlsSteps(capture)).toEqual([...hellos, ...hellos, ...proofs, 'client established']);
  expect(capture.events.flatMap(({ chain }) => chain?.[0].issuer ?? [])).toHaveLength(2);
  expect(bytesOf(capture)).toEqual(PLAINTEXT);
});

it.each([
  ['TLS 1.3', {}, true],
  ['TLS 1.2', tls12(), true],
  ['TLS 1.2, with only the first key logged', tls12(), false],
])('reads a resumed session of %s', async (_, options, logged) => {
  const play = tlsBroker(options);
  const first = await play(steps);
  const second = await play(steps, { session: first.ticket });
  const capture = decrypted(packetsOf([first, second]), first.keyLog + (logged ? second.keyLog : ''));
  expect(tlsSteps(capture).filter((step) => step === 'broker certificate')).toHaveLength(1);
  expect(bytesOf(capture)).toEqual([...PLAINTEXT, ...PLAINTEXT]);
});

it("keeps nothing of a program's other TLS", async () => {
  const hex = Buffer.from('POST /token HTTP/1.1\r\n\r\nclient_secret=hush').toString('hex');
  const session = await tlsBroker()([
    { from: 'client', hex },
    { from: 'broker', hex },
  ]);
  expect(decrypted(packetsOf([session]), session.keyLog).frames).toEqual([]);
});

describe.each([[{}], [tls12()]])('a connection that cannot be decrypted %j', async (options) => {
  const play = tlsBroker(options);
  const [bad, good] = [await play(steps), await play(steps)];
  const both = packetsOf([bad, good]);
  const last = both.findLastIndex(({ ports, payload }) => ports.client === 50000 && payload.length > 0);
  const flipped = Buffer.from(both[last].payload);
  flipped[20] ^= 1;

  it.each([
    ['no-key', both, '', 0],
    ['wrong-key', both, bad.keyLog.replace(/\w{8}$/gm, '00000000'), 0],
    ['gap', both.toSpliced(last, 1), bad.keyLog, PLAINTEXT.length - 1],
    ['damaged', both.with(last, { ...both[last], payload: flipped }), bad.keyLog, PLAINTEXT.length - 1],
    [
      'no-handshake',
      both.with(2, { ...both[2], payload: Buffer.from(both[2].payload).fill(0xff, 43, 44) }),
      bad.keyLog,
      0,
    ],
  ])('is named for %s, and harms no other', (reason, segments, keyLog, frames) => {
    const capture = decrypted(segments, keyLog + good.keyLog);
    expect(capture.notices).toEqual({ [`undecrypted-${reason}`]: expect.stringMatching(/^Connection 1 is/) });
    expect(bytesOf(capture)).toEqual([...PLAINTEXT.slice(0, frames), ...PLAINTEXT]);
    const said = capture.events.filter(({ message, reason }) => message ?? reason);
    expect(said).toMatchObject([{ connection: 1, type: frames > 0 ? 'gap' : 'tls' }]);
  });
});

it.each([
  ['on any port', { client: 50000, broker: 31234 }, 'undecrypted-no-handshake'],
  ["at a broker's port above the client's", { client: 2000, broker: 9093 }, 'undecrypted-no-handshake'],
  ['unless it is HTTPS', { client: 50000, broker: 443 }, 'no-kafka'],
])('lists a session that began before the capture %s', async (_, ports, notice) => {
  const session = await tlsBroker()(steps);
  const late = segmentsOf(session, { ports }).slice(-6);
  const capture = decrypted(late, session.keyLog);
  expect(Object.keys(capture.notices)).toContain(notice);
  for (const { type, broker } of capture.events)
    if (type === 'open') expect(broker).toContain(`:${ports.broker}`);
});

it('names a suite that it cannot decrypt', async () => {
  const options = { ciphers: 'TLS_AES_128_CCM_SHA256' };
  const session = await tlsBroker(options)(steps, options);
  expect(Object.keys(decrypted(packetsOf([session]), session.keyLog).notices)).toEqual([
    'undecrypted-unknown-suite',
  ]);
});

describe('a key log that is still growing', async () => {
  const session = await tlsBroker()(steps);
  const segments = packetsOf([session]);
  function waiting() {
    const keys = Object.assign(new KeyLog(), { growing: true });
    const feed = keys.add();
    const recorder = new ImportRecorder();
    const importer = new PcapImporter(recorder, () => 1, keys);
    importer.feed(pcapOf(segments));
    return { feed, recorder, decryption: importer.decryption, now: recorder.events[0].time };
  }

  it('decrypts the packets that came before their keys', () => {
    const { feed, recorder, decryption, now } = waiting();
    for (const byte of Buffer.from(session.keyLog)) {
      feed(Uint8Array.of(byte));
      decryption.retry(now);
    }
    expect(bytesOf(recorder)).toEqual(PLAINTEXT);
    expect(decryption.heldBytes).toBe(0);
  });

  it('is not waited for without end', () => {
    const { recorder, decryption, now } = waiting();
    expect(tlsSteps(recorder)).not.toContain('broker encrypted');
    decryption.retry(now + 2 * KEY_WAIT_MS);
    expect(tlsSteps(recorder)).toEqual(tlsSteps(imported(pcapOf(segments))));
    expect(decryption.heldBytes).toBe(0);
  });
});
