import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import { openFile } from '../engine/opened-file.ts';
import { openCapture } from '../testing/captures.ts';
import { temporaryPath } from '../testing/proxy-rig.ts';
import { loadRecording, writeCapture } from '../testing/recordings.ts';
import { rowJson } from './rows.ts';

// Written by `kaftap proxy --cap Produce=3..7` before Kafka 4.4.0: kafka-python 2.0.2 logs in and produces,
// then KafkaJS gives a wrong password. It is never renewed, as users' files are not.
const FORMAT_1 = fileURLToPath(new URL('../../fixtures/format-1.kaftap', import.meta.url));
// Written by `kaftap run --target`: kcat produces a record of 140 KB and fetches it, so two frames are in pieces.
const PIECES = fileURLToPath(new URL('../../fixtures/format-1-pieces.kaftap', import.meta.url));

async function open(path) {
  const source = await openFile(path, { changed() {} });
  await source.settled();
  const { capture } = source;
  const rows = Array.from({ length: capture.index.rows }, (_, row) => rowJson(capture, row));
  const notices = source.status().notices.map(({ code }) => code);
  await source.close();
  return { capture, rows, frames: rows.filter(({ type }) => type === 'frame'), notices };
}

function altered(change) {
  const path = temporaryPath();
  writeFileSync(path, change(readFileSync(FORMAT_1)));
  return path;
}

function entry(kind, content) {
  return Buffer.concat([Buffer.from([5 + content.length, 0, 0, 0, kind]), Buffer.from(content)]);
}

it('opens a capture of format 1, with all that it held', async () => {
  const { capture, rows, frames, notices } = await open(FORMAT_1);
  expect([frames.length, notices]).toEqual([28, []]);
  expect(capture.setup.options.caps).toEqual(['Produce=3..7']);
  expect(capture.brokers.map(({ nodeId }) => nodeId)).toEqual([1, 2, 3]);
  expect(frames[2]).toMatchObject({
    time: '2026-12-25T14:30:47.353Z',
    api: 'SaslAuthenticate',
    correlationId: null,
    labels: ['raw-sasl'],
    sasl: { mechanism: 'SCRAM-SHA-256', step: 'client-first', user: 'alice' },
  });
  expect(frames[5]).toMatchObject({ request: 5, labels: ['raw-sasl', 'masked'], login: 'accepted' });
  expect(frames[7].changes).toContainEqual({
    path: 'ApiKeys[Produce].MaxVersion',
    from: 13,
    to: 7,
    reason: 'your cap',
  });
  expect(frames[18]).toMatchObject({
    connection: 2,
    api: 'Produce',
    version: 7,
    size: 253,
    clientId: 'billing-worker',
  });
  expect(frames[27].errors).toEqual(['SASL_AUTHENTICATION_FAILED']);
  expect(rows.at(-1)).toMatchObject({ type: 'close', connection: 3, by: 'broker', how: 'fin' });
  expect(diagnose(capture.diagnoser).findings).toMatchObject([{ rule: 'plain-rejected', frames: [27, 28] }]);
});

it('opens a capture whose large frames were written in pieces, with every byte', async () => {
  expect(await open(PIECES)).toMatchObject({ frames: { length: 23 }, notices: [] });
  const capture = await openCapture(PIECES);
  for (const id of [9, 22]) {
    const { bytes, size, labels } = capture.frame(id);
    expect([bytes.length, labels]).toEqual([size, 0]);
    expect(Buffer.from(bytes).includes(`first ${'0123456789'.repeat(14_000)} last`)).toBe(true);
  }
});

it('passes over entries and events that a later version added', async () => {
  const later = [entry(9, 'anything'), entry(2, '{"type":"bookmark","time":1}')];
  const path = altered((bytes) => Buffer.concat([bytes.subarray(0, 12), ...later, bytes.subarray(12)]));
  expect(await open(path)).toMatchObject({ frames: { length: 28 }, notices: [] });
});

it('refuses a newer format by name', async () => {
  await expect(open(altered((bytes) => bytes.fill(2, 10, 11)))).rejects.toThrow(
    'has capture format 2, from a newer Kaftap',
  );
});

it('opens a capture that is cut at any byte, up to its last whole entry', { timeout: 120_000 }, async () => {
  const path = temporaryPath();
  await writeCapture(path, [loadRecording('kafka-python-2-0-plain-raw-wrong-password')]);
  const bytes = readFileSync(path);
  const entries = [];
  for (let at = 12; at < bytes.length; at = entries.at(-1).end)
    entries.push({ end: at + bytes.readUInt32LE(at), frame: bytes[at + 4] === 1 });
  const whole = await open(path);
  for (let length = bytes.length - 1; length > 0; length--) {
    truncateSync(path, length);
    const { frames, notices } = await open(path);
    const kept = entries.filter(({ end, frame }) => frame && end <= length).length;
    const clean = length === 12 || entries.some(({ end }) => end === length);
    expect({ frames, notices }, `${length} bytes`).toEqual({
      frames: whole.frames.slice(0, kept),
      notices: clean ? [] : ['truncated'],
    });
  }
});
