import { expect, test } from 'vitest';
import { findingLines } from '../../../main/cli/finding-lines.ts';
import { recordedCapture } from '../../../main/testing/captures.ts';
import { layoutNamed, response } from '../../../main/testing/messages.ts';
import { REPLAY_START, replay } from '../../../main/testing/recordings.ts';
import { writeMessage } from '../../protocol/writer.ts';
import { listClients } from './client-list.ts';
import { diagnose } from './diagnose.ts';

function exchange(ClientId, api, CorrelationId, body, answer) {
  const layout = layoutNamed(api, 1, 'request');
  const header = { RequestApiKey: layout.apiKey, RequestApiVersion: 1, CorrelationId, ClientId };
  return [
    { from: 'client', ms: 0, hex: Buffer.from(writeMessage({ header, body }, layout)).toString('hex') },
    { from: 'broker', ms: 0, hex: response(api, 1, answer, CorrelationId).toString('hex') },
  ];
}

function refusedLogin(client, user) {
  const refusal = { ErrorCode: 58, ErrorMessage: 'Authentication failed: Invalid username or password' };
  return [
    ...exchange(client, 'SaslHandshake', 1, { Mechanism: 'PLAIN' }, { Mechanisms: ['PLAIN'] }),
    ...exchange(
      client,
      'SaslAuthenticate',
      2,
      { AuthBytes: Buffer.from(`\0${user}\0wrong-secret`) },
      refusal,
    ),
    { from: 'broker', ms: 0, close: 'fin' },
  ];
}

function wrongMechanism(client) {
  return [
    ...exchange(
      client,
      'SaslHandshake',
      1,
      { Mechanism: 'GSSAPI' },
      { ErrorCode: 33, Mechanisms: ['PLAIN'] },
    ),
    { from: 'broker', ms: 0, close: 'fin' },
  ];
}

/** 10,000 clients, with another client's fault before them, among them and after them. */
async function crowdOf(userOf) {
  const all = Array.from({ length: 10_000 }, (_, at) => refusedLogin(`worker-${at}`, userOf(at)));
  all.splice(5000, 0, refusedLogin('billing', 'accounts'));
  const { diagnoser } = await recordedCapture((recorder) => {
    for (const [at, steps] of [wrongMechanism('early'), ...all, wrongMechanism('late')].entries())
      replay({ steps }, recorder, { connection: at + 1, start: REPLAY_START + at });
  });
  const { findings } = diagnose(diagnoser);
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'plain-rejected', clients: ['billing'] }));
  expect(findings[0]).toMatchObject({
    rule: 'mechanism-not-enabled',
    client: 'early',
    clients: ['early', 'late'],
  });
  const { groups, more } = listClients(diagnoser);
  expect(groups.map(({ name }) => name)).toEqual(expect.arrayContaining(['early', 'billing', 'late']));
  expect(groups.length + more).toBe(10_003);
  return findings.filter(({ client }) => client.startsWith('worker'));
}

const PATIENT = { timeout: 120_000 };

test('one wrong password is one finding, however many clients send it', PATIENT, async () => {
  const findings = await crowdOf(() => 'orders');
  expect(findings).toMatchObject([{ client: 'worker-0', clientCount: 10_000, connectionCount: 10_000 }]);
  expect(findings[0].clients).toHaveLength(100);
  expect(findingLines(findings[0], false).join('\n')).toContain(
    '10,000 clients (worker-0, worker-1, worker-2, worker-3, worker-4 and 9,995 more)',
  );
});

test('findings that differ only by client take ten places, and all are counted', PATIENT, async () => {
  const findings = await crowdOf((at) => `user-${at}`);
  expect(findings.map(({ clientCount }) => clientCount)).toEqual([...Array(9).fill(1), 9991]);
  expect(findings[9].summary).toMatch(/user-9.*More like it/);
});
