import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { diagnose } from '../../shared/diagnosis/diagnose.ts';
import { openFile } from '../engine/opened-file.ts';
import { leakedSecrets } from '../testing/leaks.ts';
import { loadRecording, loadRecordings, writeCapture } from '../testing/recordings.ts';

const folder = mkdtempSync(join(tmpdir(), 'kaftap-diagnosis-'));
afterAll(() => rmSync(folder, { recursive: true }));
let files = 0;

async function captureOf(recordings) {
  const path = join(folder, `${++files}.kaftap`);
  await writeCapture(path, recordings);
  const source = await openFile(path, { changed() {} });
  await source.settled();
  return source.capture;
}

const GENERAL_BEHIND = {
  'secret-malformed': ['plain-rejected', 'oauth-token-rejected', 'scram-unknown-user'],
};

describe.each(loadRecordings())('$name', (recording) => {
  test('yields its rules and no other error', async () => {
    const { findings } = diagnose((await captureOf([recording])).casebook);
    const rules = findings.map(({ rule }) => rule);
    const allowed = recording.rules.flatMap((rule) => [rule, ...(GENERAL_BEHIND[rule] ?? [])]);
    expect(rules).toEqual(expect.arrayContaining(recording.rules));
    expect(rules.filter((rule) => recording.notRules.includes(rule))).toEqual([]);
    expect(findings.filter(({ rule, severity }) => severity === 'error' && !allowed.includes(rule))).toEqual(
      [],
    );
  });

  test('draws what should be visible, and no secret', async () => {
    const handshake = (await captureOf([recording])).handshake(1);
    const text = JSON.stringify(handshake);
    expect(recording.visible.filter((fact) => !text.includes(JSON.stringify(fact).slice(1, -1)))).toEqual([]);
    expect(leakedSecrets(text, recording.secrets)).toEqual([]);
    const failed = handshake.findings.some(({ severity }) => severity === 'error');
    expect(handshake.stages.some(({ state }) => state === 'failed')).toBe(failed);
  });
});

test('identical retries fold into one finding, and each can still be drawn', async () => {
  const retry = loadRecording('kafka-python-2-0-scram-512-raw-wrong-password');
  const capture = await captureOf(Array(300).fill(retry));
  const { findings } = diagnose(capture.casebook);
  expect(findings).toMatchObject([
    { rule: 'scram-wrong-password', certainty: 'likely', connectionCount: 300 },
  ]);
  expect(findings[0].fix).toContain('`sasl_plain_password`');
  expect(capture.casebook.find(7)).toBeUndefined();
  const titles = (connection) => capture.handshake(connection).steps.map(({ title, raw }) => [title, raw]);
  expect(titles(7)).toEqual([
    ['SaslHandshake v0', false],
    ['Mechanism accepted', false],
    ['Client first', true],
    ['Server first', true],
    ['Client final', true],
    ['Broker closed (FIN) without a reply', true],
  ]);
  expect(titles(300)).toEqual(titles(7));
});

test('a rejected password is compared with the accepted one', async () => {
  const [good, bad] = ['ok', 'wrong-password'].map((end) =>
    loadRecording(`kafka-python-2-0-plain-raw-${end}`),
  );
  const capture = await captureOf([good, bad, bad, good]);
  const note = (connection) =>
    capture
      .handshake(connection)
      .steps.flatMap(({ fields }) => fields)
      .find(({ name }) => name === 'Password').note;
  expect([1, 2, 3, 4].map(note)).toEqual([
    undefined,
    'differs from the one accepted on connection 1',
    'same secret as on connection 2; differs from the one accepted on connection 1',
    'same secret as accepted on connection 1',
  ]);
});
