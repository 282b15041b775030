import assert from 'node:assert/strict';
import { fuzz } from '../../main/testing/fuzz.ts';
import { piecesOf } from '../../main/testing/leaks.ts';
import { loadRecordings, MemoryRecorder, replay } from '../../main/testing/recordings.ts';
import { decodeFrame } from '../capture/decode.ts';
import { saslFacts } from '../capture/sasl-facts.ts';
import { summariseSasl } from '../describe/sasl-summary.ts';
import { maskedCopy } from '../masking/mask.ts';
import { Login } from '../observer/login.ts';

const SIGNATURE = '5c1f0e7b9ad24368b7e0c41d92f6a8e3';
const signed = {
  host: 'b-1.example.org',
  'x-amz-credential': 'KEYID/20260105/eu-west-1/kafka-cluster/aws4_request',
  'x-amz-signature': SIGNATURE,
};

/** The tokens of each recorded login, as they were before masking. */
const logins = loadRecordings()
  .map((recording) => {
    const sent = recording.steps.filter(({ hex }) => hex);
    const frames = replay(recording, new MemoryRecorder()).frames.filter(({ notes }) => notes?.sasl);
    return {
      mechanism: frames[0]?.notes.sasl.mechanism,
      secret: piecesOf(recording.secrets),
      tokens: frames.map((frame) => [
        sent[frame.id - 1].from,
        decodeFrame(frame, Buffer.from(sent[frame.id - 1].hex, 'hex')).body.AuthBytes,
      ]),
    };
  })
  .filter(({ mechanism }) => mechanism)
  .concat({
    mechanism: 'AWS_MSK_IAM',
    secret: piecesOf([SIGNATURE]),
    tokens: [
      ['client', Buffer.from(JSON.stringify(signed))],
      ['broker', Buffer.from('{"version":"2020_10_22","request-id":"r-1"}')],
    ],
  });

// One change at a time: two can move a separator and make a password a well-formed user name.
fuzz('keeps no secret of a damaged SASL message, under its own mechanism or another', (random) => {
  const { mechanism, secret, tokens } = random.pick(logins);
  const login = new Login(() => 1);
  const raw = random.below(2) === 0;
  login.begin(random.below(8) ? mechanism : random.pick(logins).mechanism, raw);
  login.handshakeAccepted();
  const damaged = random.below(tokens.length);
  for (const [index, [from, original]] of tokens.entries()) {
    const token = index === damaged ? random.mutate(original, 1) : original;
    const { sasl, secrets } = login.token(token, from, raw);
    const facts = JSON.stringify(sasl);
    saslFacts.parse(JSON.parse(facts));
    assert.doesNotMatch(
      `${Buffer.from(maskedCopy(token, secrets)).toString('latin1')} ${facts} ${summariseSasl(sasl, {})}`,
      secret,
    );
  }
});
