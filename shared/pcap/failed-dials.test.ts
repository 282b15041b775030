import { expect, test } from 'vitest';
import { newSecretIds } from '../../main/capture/secret-ids.ts';
import { FLAGS, ImportRecorder, pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import { REPLAY_START } from '../../main/testing/recordings.ts';
import { PcapImporter } from './importer.ts';

const [SYN, ANSWER] = segmentsOf({ steps: [] }, { ports: { client: 50000, broker: 9092 } });

test.each([
  ['ECONNREFUSED', [SYN, { ...ANSWER, flags: FLAGS.reset }], 0],
  ['ETIMEDOUT', [0, 1000, 3000].map((ms) => ({ ...SYN, ms })), 3000],
])('live packets give %s once, without waiting for their end', (code, segments, lastMs) => {
  const recorder = new ImportRecorder();
  const importer = new PcapImporter(recorder, newSecretIds());
  const failures = () => recorder.events.flatMap((event) => (event.type === 'dial-failed' ? event.code : []));
  importer.feed(pcapOf(segments));
  importer.advanceTo(REPLAY_START + lastMs);
  expect(failures()).toEqual([]);
  importer.advanceTo(REPLAY_START + lastMs + 1000);
  expect(failures()).toEqual([code]);
  importer.advanceTo(REPLAY_START + lastMs + 2000);
  importer.finish(false, REPLAY_START + lastMs + 2000);
  expect(failures()).toEqual([code]);
});
