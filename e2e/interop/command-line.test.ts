// What scripts rely on: exit codes, which stream carries what, and one clear line for bad input.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { testFolder } from '../../main/testing/captures.ts';
import { runKaftap } from '../lab/kaftap-cli.ts';

const FAILED = fileURLToPath(
  new URL('../../fixtures/findings/scram-wrong-password--kafka-python-2.0.2.kaftap', import.meta.url),
);

test.concurrent.for([
  [['proxy'], /Give the broker as --target/],
  [['proxy', '--target', 'kafka'], /--target: "kafka" has no port/],
  [
    ['proxy', '--target', 'localhost:9092', '--versions', 'all'],
    /Allowed choices are known, off, legacy-sasl/,
  ],
  [['proxy', '--target', 'localhost:9092', '--cap', 'Fetsh=0..4'], /--cap: .*Fetsh/],
  [['shwo', FAILED], /unknown command 'shwo' \(Did you mean show\?\)/],
  [['show', 'missing.kaftap'], /Cannot read missing.kaftap: no such file or directory/],
  [['show', FAILED, '--filter', 'colour == red'], /colour/],
  [['diagnose', import.meta.filename], /is not a Kaftap capture, a pcap or a pcapng/],
])('case %# is refused in one line', async ([args, message]) => {
  const { code, stdout, stderr } = await runKaftap(args);
  expect({ code, stdout, lines: stderr.trimEnd().split('\n') }).toEqual({
    code: 2,
    stdout: '',
    lines: [expect.stringMatching(message)],
  });
});

test('an empty file is named as such', async () => {
  const file = join(testFolder(), 'empty.kaftap');
  writeFileSync(file, '');
  expect(await runKaftap(['show', file])).toMatchObject({ code: 2, stderr: `kaftap: ${file} is empty\n` });
});

test('diagnose exits 1 on an error, with only findings on standard output', async () => {
  const { code, stdout, stderr } = await runKaftap(['diagnose', FAILED, '--json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    type: 'finding',
    rule: 'scram-wrong-password',
    severity: 'error',
    certainty: 'likely',
    connections: expect.arrayContaining([1]),
    frames: [3, 5],
  });
  expect(stderr).toContain('1 error');
});
