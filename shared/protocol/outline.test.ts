import { expect, it } from 'vitest';
import { layoutNamed, loadSamples } from '../../main/testing/messages.ts';
import { newFrame } from '../capture/frame.ts';
import { carriesRecords, dropRecords } from '../records/drop-records.ts';
import { Outline } from './outline.ts';

const hex = (bytes) => Buffer.from(bytes).toString('hex');
const samples = loadSamples().filter((sample) => carriesRecords(sample) && sample.api !== 'FetchSnapshot');

it.each([1, 7, 10_000])('gives each of Kafka’s samples without records, in chunks of %i', (step) => {
  expect(samples.length).toBeGreaterThan(50);
  for (const { api, apiKey, version, direction, frame } of samples) {
    const bytes = Buffer.from(frame, 'hex');
    const outline = new Outline(layoutNamed(api, version, direction), bytes.length, () => true);
    let beforeTail = 0;
    for (let at = 0; at < bytes.length; at += step) beforeTail += outline.feed(bytes.subarray(at, at + step));
    const bare = { ...newFrame(1, 'client', bytes, 0), apiKey, version, direction };
    dropRecords(bare);
    expect(hex(outline.bytes), `${api} v${version}`).toBe(hex(bare.bytes));
    expect(hex(outline.tail)).toBe(hex(bytes.subarray(beforeTail)));
  }
});

it('ends on any damaged byte, and takes no more memory than twice the frame', () => {
  const { api, version, direction, frame } = samples.findLast((sample) => sample.kind === 'POPULATED');
  const failures = new Set();
  for (let at = 4; at < frame.length / 2; at++) {
    const bytes = Buffer.from(frame, 'hex').fill(0xff, at, at + 1);
    const outline = new Outline(
      layoutNamed(api, version, direction),
      bytes.length,
      (_, to) => to <= 2 * bytes.length,
    );
    outline.feed(bytes);
    failures.add(outline.failure);
  }
  expect(failures).toEqual(new Set([undefined, 'malformed']));
});
