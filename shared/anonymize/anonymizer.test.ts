import { expect, test, vi } from 'vitest';
import { loadSamples } from '../../main/testing/messages.ts';
import { decodeFrame } from '../capture/decode.ts';
import { Anonymizer } from './anonymizer.ts';
import { isVocabulary } from './scrub-message.ts';
import { newTextScrubber } from './scrub-text.ts';
import { StandIns } from './stand-ins.ts';

// These run through many inputs, which takes a busy machine longer than the default allows.
vi.setConfig({ testTimeout: 60_000 });

/** The name of each field that holds the same text or bytes on both sides. */
function survivors(before, after, name = '') {
  if (typeof before === 'string' || before instanceof Uint8Array)
    return before.length > 0 && String(before) === String(after) ? [name] : [];
  if (typeof before !== 'object' || before === null) return [];
  return Object.entries(before).flatMap(([key, value]) =>
    survivors(value, after?.[key], Array.isArray(before) ? name : key),
  );
}

test('of all that any message holds, only vocabulary, ids and error texts keep their words', () => {
  const anonymizer = new Anonymizer();
  const kept = new Set();
  for (const { apiKey, version, direction, frame: hex, header, body } of loadSamples()) {
    const frame = { apiKey, version, direction, labels: 0, bytes: Buffer.from(hex, 'hex') };
    const scrubbed = decodeFrame(anonymizer.frame(frame));
    expect(scrubbed.problem).toBeUndefined();
    for (const name of survivors({ ...header, ...body }, { ...scrubbed.header, ...scrubbed.body }))
      kept.add(name);
  }
  expect([...kept].sort().join(' ')).toMatchInlineSnapshot(
    `"AcknowledgeErrorMessage BatchIndexErrorMessage CandidateDirectoryId ClientInstanceId ClientSoftwareName ClientSoftwareVersion CordonedLogDirs EntityType ErrorMessage Feature GroupState GroupType Id IncarnationId LogDirs OfflineLogDirs OwnerPrincipalType PrincipalType Reason ReplicaDirectoryId StateFilters StatesFilter StatusDetail TokenRequesterPrincipalType TopicId TransactionState TypesFilter UnknownStateFilters VoterDirectoryId"`,
  );
});

test('hosts keep what findings depend on: their service, their region and their wildcard', () => {
  const standIns = new StandIns();
  const hosts = [
    'b1.kafka.acme.io',
    'B1.kafka.acme.io.',
    '*.kafka.acme.io',
    'kafka',
    'localhost',
    'b-1.orders.c2.kafka.eu-west-1.amazonaws.com',
    'acme.servicebus.windows.net',
  ];
  expect(hosts.map((host) => standIns.of('host', host))).toEqual([
    'host-1.domain-1.example',
    'host-1.domain-1.example',
    '*.domain-1.example',
    'host-2',
    'localhost',
    'host-3.domain-2.kafka.eu-west-1.amazonaws.com',
    'host-4.servicebus.windows.net',
  ]);
});

test.each([
  [
    'Authentication failed: Invalid username or password',
    'Authentication failed: Invalid username or password',
  ],
  ['from User.password: User.mary ann', 'from User.user-1: User.user-2'],
  ['No such user mary ann.', 'No such user user-2.'],
  ['Check sasl.jaas.config at 10:00:00 in 4.4.0', 'Check sasl.jaas.config at 10:00:00 in 4.4.0'],
  ['arn:aws:sts::123456789012:assumed-role/app/x is denied', 'value-1 is denied'],
  ['Cannot read /etc/acme/ca.pem', 'Cannot read value-1'],
])('the error text %s', (text, expected) => {
  const standIns = new StandIns();
  for (const user of ['password', 'mary ann']) standIns.of('user', user);
  expect(newTextScrubber(standIns)(text)).toBe(expected);
});

test.each([
  ['SCRAM-SHA-512', true],
  ['scram_sha256 ', true],
  ['"PLAIN"', true],
  ['hunter2', false],
])('the mechanism %j stays: %s', (mechanism, stays) => {
  expect(isVocabulary('Mechanism', mechanism)).toBe(stays);
});
