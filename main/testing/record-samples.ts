import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

const FILE = new URL('../../fixtures/record-samples.jsonl.gz', import.meta.url);

/** Written and read back by Kafka's own classes: see e2e/lab/oracle/RecordSamples.java. Bytes are base64. */
export const RECORD_SAMPLES: { name: string; bytes: string; records: object[] }[] = gunzipSync(
  readFileSync(FILE),
)
  .toString()
  .split('\n')
  .map((line) => JSON.parse(line));

/** A fresh copy of a sample such as `v2 gzip`. */
export function recordSample(name: string): Buffer {
  const sample = RECORD_SAMPLES.find((each) => each.name === name);
  if (!sample) throw new Error(`There is no record sample ${name}`);
  return Buffer.from(sample.bytes, 'base64');
}
