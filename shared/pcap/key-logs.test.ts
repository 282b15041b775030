// Real clients on the lab, recorded by tcpdump, each with its own key log.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { findingsOf, openCapture, testFolder } from '../../main/testing/captures.ts';
import { diagnose } from '../diagnosis/diagnoser/diagnose.ts';

const path = (name: string): string =>
  fileURLToPath(new URL(`../../fixtures/key-logs/${name}`, import.meta.url));

it.each([
  ['franz-go-resumed', 8, []],
  ['franz-go-untrusted', 0, ['tls-untrusted-chain likely']],
  ['franz-go-wrong-name', 0, ['tls-name-mismatch likely']],
  ['java-cbc', 8, []],
  ['java-expired', 0, ['tls-untrusted-chain certain']],
  ['java-key-updates', 48, []],
  ['java-wrong-name', 0, ['tls-name-mismatch likely']],
  ['kafkajs-chacha-refused', 8, ['scram-wrong-password certain']],
  ['node-resumed-retried', 6, []],
])('reads all of %s', async (name, frames, findings) => {
  const capture = await openCapture(path(`${name}.pcap`), [path(`${name}.keys`)]);
  const diagnosis = diagnose(capture.diagnoser);
  expect([capture.index.frames, capture.notices, diagnosis.blindSpots]).toEqual([frames, [], []]);
  expect(diagnosis.findings.map(({ rule, certainty }) => `${rule} ${certainty}`)).toEqual(findings);
});

it("finds with another client's key log just what it finds with none", async () => {
  const pcap = path('java-expired.pcap');
  const capture = await openCapture(pcap, [path('java-cbc.keys')]);
  expect(capture.notices).toMatchObject([{ code: 'undecrypted-no-key' }]);
  expect(findingsOf(capture)).toEqual(findingsOf(await openCapture(pcap)));
});

it('advises a key log only where none was given', async () => {
  const seenWith = async (...keys) =>
    diagnose((await openCapture(path('java-cbc.pcap'), keys)).diagnoser).seen.join();
  expect(await seenWith()).toContain('--keylog');
  expect(await seenWith(path('java-expired.keys'))).toContain('The key log did not open it');
});

it.each(['franz-go-resumed', 'java-cbc', 'java-key-updates'])(
  'finds nothing in %s without any one key or early packet',
  { timeout: 60_000 },
  async (name) => {
    const folder = testFolder();
    const pcap = readFileSync(path(`${name}.pcap`));
    const keys = readFileSync(path(`${name}.keys`), 'utf8').split('\n');
    const cases = keys.map((_, at) => [pcap, keys.toSpliced(at, 1)]);
    for (let at = 24, end = at; at < pcap.length; at = end) {
      end = at + 16 + pcap.readUInt32LE(at + 8);
      cases.push([Buffer.concat([pcap.subarray(0, at), pcap.subarray(end)]), keys]);
    }
    for (const [at, [packets, lines]] of cases.slice(0, 40).entries()) {
      const file = join(folder, String(at));
      writeFileSync(file, packets);
      writeFileSync(`${file}.keys`, lines.join('\n'));
      expect(findingsOf(await openCapture(file, [`${file}.keys`])), `case ${at}`).toEqual([]);
    }
  },
);
