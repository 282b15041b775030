import { expect, test } from 'vitest';
import { findingsOf, recordedCapture } from '../../../main/testing/captures.ts';
import { connectInTurn } from '../../../main/testing/visits.ts';

const wrong = { login: 'refused' };
const works = { login: 'accepted' };
const untrusting = { login: 'no TLS' };

async function standing(visits) {
  const findings = findingsOf(await recordedCapture((recorder) => connectInTurn(visits, recorder)));
  return findings.map(({ resolved, severity, latest }) => {
    expect([resolved, severity]).toEqual([latest.workedOn !== undefined, 'error']);
    return resolved ? `${latest.connection} resolved by ${latest.workedOn}` : `${latest.connection} failing`;
  });
}

test.each([
  ['the client gets through', [wrong, wrong, works], ['2 resolved by 3']],
  ['it gets through as another user', [works, { ...wrong, user: 'typo' }, works], ['2 resolved by 3']],
  ['it fails again', [wrong, works, wrong], ['3 failing']],
  ['it fails again after many retries', [...Array(140).fill(wrong), works, wrong], ['142 failing']],
  ['it worked only before', [works, wrong], ['2 failing']],
  ['another client gets through', [wrong, { ...works, client: 'other' }], ['1 failing']],
  ['its client id gets through from another host', [wrong, { ...works, host: '10.0.0.2' }], ['1 failing']],
  ['it gets through to another broker', [wrong, { ...works, broker: 'kafka-2:9092' }], ['1 failing']],
  ['one of two clients gets through', [{ ...wrong, client: 'other' }, wrong, works], ['1 failing']],
  ['one of two hosts gets through', [wrong, { ...wrong, host: '10.0.0.2' }, works], ['2 failing']],
  [
    'another program with its client id goes on working',
    [{ ...works, staysOpen: true }, { ...wrong, user: 'other' }, works],
    ['2 failing'],
  ],
  [
    'a broker is reached anew while its client is at work',
    [{ ...works, staysOpen: true }, { login: 'unreachable', dialled: 'localhost:1' }, works],
    ['2 resolved by 3'],
  ],
  ['a nameless client is followed by a new one on its host', [untrusting, works], ['1 resolved by 2']],
  ['a nameless client is followed by one that already worked', [works, untrusting, works], ['2 failing']],
])('when %s', async (_, visits, expected) => {
  expect(await standing(visits)).toEqual(expected);
});
