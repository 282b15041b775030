import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newFrame } from '../../shared/capture/frame.ts';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import { diff } from '../../shared/diff/diff.ts';
import { verdictLine } from '../../shared/diff/verdict.ts';
import { keepNothing } from '../../shared/masking/mask-frame.ts';
import { DEFAULT_RECORDING, LogRecorder } from '../capture/log-recorder.ts';
import { LogWriter } from '../capture/log-writer.ts';
import { closingWords } from '../cli/finding-lines.ts';
import { openCapture, testFolder } from '../testing/captures.ts';
import { request, response } from '../testing/messages.ts';
import { REPLAY_START, replay } from '../testing/recordings.ts';
import { exportCapture } from './export.ts';

const time = REPLAY_START + 100;
const steps = [
  { from: 'client', ms: 1, hex: Buffer.from(request('Metadata', 1, 1, { Topics: [] })).toString('hex') },
  { from: 'broker', ms: 2, hex: Buffer.from(response('Metadata', 1, 1, {})).toString('hex') },
];

async function captureWith({ add = () => {}, edit = (bytes) => bytes, stop = true, plaintext = true }) {
  const path = join(testFolder(), 'test.kaftap');
  const writer = new LogWriter({ path, replace: false });
  const recorder = new LogRecorder(writer, DEFAULT_RECORDING);
  const target = 'localhost:9092';
  recorder.event({
    type: 'start',
    time: REPLAY_START,
    listen: 'localhost:1',
    targets: [target],
    options: { target },
  });
  replay({ steps: plaintext ? steps : [] }, recorder);
  add(recorder);
  if (stop) recorder.event({ type: 'stop', time });
  await writer.close();
  writeFileSync(path, edit(readFileSync(path)));
  return openCapture(path);
}

async function exported(capture, form, anonymize = false, part = {}) {
  const path = join(testFolder(), `export.${form}`);
  const job = { signal: new AbortController().signal };
  await exportCapture(capture, { form, part, anonymize }, { path, replace: false }, job);
  return path;
}

function addUnkept(recorder) {
  const frame = newFrame(1, 'broker', new Uint8Array(9), time);
  keepNothing(frame, 'The frame is too large to keep');
  recorder.frame(frame);
}

const event = (fields) => ({ add: (recorder) => recorder.event({ time, ...fields }) });

test.each([
  ['cut', 'inside an entry', { edit: (bytes) => bytes.subarray(0, -3) }],
  ['cut', 'between entries', { stop: false }],
  ['damaged', 'at the end', { edit: (bytes) => Buffer.concat([bytes, Buffer.alloc(64)]) }],
  ['dropped', 'frames', event({ type: 'dropped', frames: 7 })],
  ['gap', 'in a connection', event({ type: 'gap', connection: 1, reason: 'packets are missing' })],
  ['not-kept', 'frame', { add: addUnkept }],
  [
    'ciphertext',
    'relayed',
    {
      plaintext: false,
      ...event({ type: 'tls', connection: 1, leg: 'relayed', from: 'broker', step: 'encrypted' }),
    },
  ],
])('%s (%s) reaches every verdict and every export', { timeout: 60_000 }, async (kind, _, how) => {
  const capture = await captureWith(how);
  const diagnosis = diagnose(capture.diagnoser);
  expect(diagnosis.blindSpots).toMatchObject([{ kind }]);
  const warning = `A fault could be hidden: ${diagnosis.blindSpots[0].summary}.`;
  expect(closingWords(diagnosis).slice(0, 2)).toEqual(['No findings in what Kaftap could read.', warning]);
  const side = { source: capture, name: 'it' };
  const compared = diff({ kind: 'connections', left: { id: 1 }, right: { id: 1 } }, side, side);
  expect(verdictLine(compared)).toBe('No difference in what Kaftap could read.');

  for (const anonymize of [false, true])
    for (const part of [{}, { connection: 1 }]) {
      expect(readFileSync(await exported(capture, 'md', anonymize, part), 'utf8')).toContain(warning);
      for (const form of ['kaftap', 'pcapng']) {
        const copy = await openCapture(await exported(capture, form, anonymize, part));
        expect(diagnose(copy.diagnoser).blindSpots).toEqual(diagnosis.blindSpots);
      }
    }
});

test('a whole capture has no blind spot, nor have its exports', async () => {
  const capture = await captureWith({});
  expect(closingWords(diagnose(capture.diagnoser))[0]).toBe('No findings.');
  for (const form of ['kaftap', 'pcapng'])
    expect(diagnose((await openCapture(await exported(capture, form, true))).diagnoser).blindSpots).toEqual(
      [],
    );
});
