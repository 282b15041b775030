import { describe, expect, it } from 'vitest';
import { leakedSecrets, searchable } from '../../main/testing/leaks.ts';
import { loadRecordings, MemoryRecorder, replay } from '../../main/testing/recordings.ts';
import { inChunksOf, movesOf, runRelay } from '../../main/testing/run-relay.ts';
import { decodeFrame } from '../capture/decode.ts';
import { LABEL, labelNames } from '../capture/frame.ts';
import { summarise } from '../describe/summary.ts';
import { TopicNames } from '../protocol/subjects.ts';

const recordings = loadRecordings();

describe.each(recordings)('$name', (recording) => {
  const { frames, entries } = replay(recording, new MemoryRecorder());
  const shown = frames.map((frame) => {
    const decoded = decodeFrame(frame);
    return { ...decoded, layout: undefined, summary: summarise(frame, decoded, new TopicNames()) };
  });

  it('has its stated raw frames, and none that is malformed or unknown', () => {
    expect(frames.filter(({ labels }) => labels & LABEL['raw-sasl'])).toHaveLength(recording.rawSaslFrames);
    const labels = shown.flatMap((frame) => labelNames(frame.labels));
    expect(labels).not.toContain('malformed');
    expect(labels).not.toContain('unknown-api');
  });

  it('keeps none of its secrets, and all of its visible facts', () => {
    const sent = recording.steps.map((step) => step.hex).join();
    expect(leakedSecrets(sent, recording.secrets)).toEqual(recording.secrets);
    const kept = searchable([entries, shown]);
    expect(leakedSecrets(kept, recording.secrets)).toEqual([]);
    for (const fact of recording.visible) expect(kept).toContain(fact);
  });

  it('ends accepted exactly if the broker accepted it', () => {
    const verdicts = frames.flatMap(({ notes }) => notes?.login ?? []);
    expect(verdicts.at(-1) === 'accepted').toBe(recording.login === 'ok');
  });

  it('gives the same results however TCP splits it', () => {
    const moves = movesOf(recording);
    const whole = searchable(runRelay(moves));
    for (const size of [1, 2, 3, 5, 7, 9, 64]) {
      expect(searchable(runRelay(moves, { split: inChunksOf(size) })), `chunks of ${size}`).toBe(whole);
    }
    expect(searchable(runRelay(joined(moves)))).toBe(whole);
  });
});

function joined(moves) {
  const all = [];
  for (const [from, what] of moves) {
    const last = all.at(-1);
    if (last?.[0] === from && typeof what !== 'string') last[1] = Buffer.concat([last[1], what]);
    else all.push([from, what]);
  }
  return all;
}
