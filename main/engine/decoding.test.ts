import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Decoding } from './decoding.ts';

test("topics' formats are remembered, with those of another Kaftap, and the registry is not", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'kaftap-formats-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'new', 'formats.json');
  const [one, other] = [new Decoding(file), new Decoding(file)];
  const kept = { topic: 'a', part: 'key', format: 'long' } as const;
  await one.setRegistry({ url: 'http://localhost:8081', secret: 'hunter2' });
  one.setFormat(kept);
  other.setFormat({ topic: 'b', part: 'value', format: 'hex' });
  other.setFormat({ topic: 'b', part: 'value', format: '' });
  expect(JSON.stringify(one.state())).not.toContain('hunter2');
  expect(new Decoding(file).state()).toMatchObject({ formats: [kept], registry: null });
  await one.setRegistry(null);
});
