import assert from 'node:assert/strict';
import { fuzz } from '../../main/testing/fuzz.ts';
import { keptText, piecesOf } from '../../main/testing/leaks.ts';
import { loadSamples, request, response, sized } from '../../main/testing/messages.ts';
import { loadRecordings } from '../../main/testing/recordings.ts';
import { movesOf, runRelay, sentBy } from '../../main/testing/run-relay.ts';
import { decodeFrame } from '../capture/decode.ts';
import { frameNotes } from '../capture/frame.ts';
import { fieldTree } from '../describe/field-tree.ts';
import { summarise } from '../describe/summary.ts';
import { TopicNames } from '../protocol/subjects.ts';
import { dropRecords } from '../records/drop-records.ts';

const names = new TopicNames();

/** Every byte arrives as it was sent, but for the frames that are recorded as rewritten. */
function relay(moves, random) {
  const result = runRelay(moves, { split: (bytes) => random.split(bytes) });
  assert.equal(result.relayed.client.toString('hex'), sentBy('client', moves).toString('hex'));
  const sent = sentBy('broker', moves);
  const expected = [];
  let [at, copied] = [0, 0];
  for (const { direction, size, forwarded, notes } of result.frames) {
    // A frame that the log cannot read back would end the capture.
    if (notes) frameNotes.parse(JSON.parse(JSON.stringify(notes)));
    if (direction === 'request') continue;
    if (forwarded) {
      const start = expected.reduce((length, part) => length + part.length, at - copied);
      const actual = result.relayed.broker.subarray(start, start + forwarded.length);
      assert(actual.every((byte, index) => byte === forwarded[index] || forwarded[index] === 0x2a));
      expected.push(sent.subarray(copied, at), actual);
      copied = at + size;
    }
    at += size;
  }
  assert.equal(
    result.relayed.broker.toString('hex'),
    Buffer.concat([...expected, sent.subarray(copied)]).toString('hex'),
  );
  return result;
}

function show(frame) {
  assert.doesNotMatch(summarise(frame, decodeFrame(frame), names), /\p{Cc}/u);
  fieldTree(frame, frame.forwarded ?? frame.bytes, names);
}

/** Half of the time the size prefix is put right again, so that the damage gets past the framing. */
function damage(frame, random, most) {
  return random.below(2) ? random.mutate(frame, most) : sized(random.mutate(frame.subarray(4), most));
}

const samples = loadSamples();
const frameOf = (sample) => Buffer.from(sample.frame, 'hex');
const exchanges = samples.flatMap((asked) =>
  samples
    .filter(
      ({ api, version, direction }) =>
        asked.direction === 'request' &&
        direction === 'response' &&
        api === asked.api &&
        version === asked.version,
    )
    .map((answered) => {
      const frames = [frameOf(asked), frameOf(answered)];
      frames[0].copy(frames[1], 4, 8, 12);
      return frames;
    }),
);
const opening = [
  ['client', request('Heartbeat', 0)],
  ['broker', response('Heartbeat', 0)],
];

fuzz('relays and shows any frame', (random) => {
  const frames = [...random.pick(exchanges)];
  const which = random.below(2);
  frames[which] = random.below(10) ? damage(frames[which], random) : sized(random.bytes(random.below(40)));
  const moves = [...(random.below(2) ? opening : []), ['client', frames[0]], ['broker', frames[1]]];
  const direction = ['request', 'response'][which];
  for (const frame of relay(moves, random)
    .frames.filter((each) => each.direction === direction)
    .slice(-2)) {
    show(frame);
    dropRecords(frame);
  }
});

const recordings = loadRecordings().map((recording) => ({
  moves: movesOf(recording),
  secret: piecesOf(recording.secrets),
}));

fuzz('keeps no secret of a damaged login, and reads it the same however it is split', (random) => {
  const recording = random.pick(recordings);
  const moves = [...recording.moves];
  // The bytes are changed once, as two changes can make a password a well-formed user name.
  const damaged = random.below(moves.length);
  const [from, what] = moves[damaged];
  if (typeof what !== 'string') moves[damaged] = [from, damage(what, random, 1)];
  const at = random.below(moves.length);
  const disorder = random.below(8);
  if (disorder === 0) moves.splice(at, 1);
  if (disorder === 1) moves.splice(at, 0, moves[at]);
  if (disorder === 2) moves.splice(random.below(at), 0, ...moves.splice(at, 1));
  const { frames, events } = relay(moves, random);
  const kept = keptText(frames);
  // A PLAIN token that loses a NUL and gains the next frame's is a well-formed one with no password.
  if (!kept.includes('{"field":"password","kind":"empty"}')) assert.doesNotMatch(kept, recording.secret);
  const whole = runRelay(moves);
  assert.equal(kept + JSON.stringify(events), keptText(whole.frames) + JSON.stringify(whole.events));
});
