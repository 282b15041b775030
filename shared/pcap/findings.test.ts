import { expect, test, vi } from 'vitest';
import { request, response } from '../../main/testing/messages.ts';
import { FLAGS, imported, pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import { loadRecordings } from '../../main/testing/recordings.ts';
import { LazyFrame } from '../diagnosis/analyser.ts';
import { diagnose } from '../diagnosis/diagnoser/diagnose.ts';
import { Diagnoser } from '../diagnosis/diagnoser/diagnoser.ts';
import { TopicNames } from '../protocol/subjects.ts';

// These run through many inputs, which takes a busy machine longer than the default allows.
vi.setConfig({ testTimeout: 60_000 });

function rulesOf(file) {
  const { entries, frames } = imported(file);
  const diagnoser = new Diagnoser();
  const lookups = { frame: (id) => frames[id - 1], topics: new TopicNames() };
  for (const [row, entry] of entries.entries()) {
    if (entry.type === 'open') diagnoser.begin(entry.connection);
    if (entry.type) diagnoser.addEvent(entry, row);
    else diagnoser.addFrame(new LazyFrame(entry), row, false, lookups);
  }
  diagnoser.advanceTo((entries.at(-1)?.time ?? 0) + 60_000);
  return diagnose(diagnoser).findings.map(({ rule }) => rule);
}

test.each(loadRecordings())('missing packets add no finding to $name', (recording) => {
  const segments = segmentsOf(recording, { segmentBytes: 200 });
  const whole = rulesOf(pcapOf(segments));
  expect(whole).toEqual(expect.arrayContaining(recording.rules));
  // A login that did fail may be told of more vaguely.
  const allowed = recording.login === 'failed' ? [...whole, 'login-failed'] : whole;
  const files = [
    ...segments.slice(0, -1).flatMap((_, at) => [
      [`without packet ${at}`, pcapOf(segments.toSpliced(at, 1))],
      [`without 3 packets from ${at}`, pcapOf([...segments.slice(0, -1).toSpliced(at, 3), segments.at(-1)])],
      [`from packet ${at}`, pcapOf(segments.slice(at))],
    ]),
    ...['client', 'broker'].map((side) => [
      `${side} only`,
      pcapOf(segments.filter(({ from }) => from === side)),
    ]),
    ...[68, 96, 128, 200].map((snapLength) => [
      `snap length ${snapLength}`,
      pcapOf(segments, { snapLength }),
    ]),
  ];
  const added = files.flatMap(([how, file]) =>
    rulesOf(file).flatMap((rule) => (allowed.includes(rule) ? [] : `${how}: ${rule}`)),
  );
  expect(added.join('\n')).toBe('');
});

// The bootstrap address is 10.0.0.2:31234, and the refused dial goes to 10.0.0.2:29092.
test.each([
  ['that address', ['10.0.0.2:29092'], 9, ['advertised-address-unreachable']],
  ['one name with that port', ['kafka:29092'], 9, ['advertised-address-unreachable']],
  ['two names with that port', ['kafka-1:29092', 'kafka-2:29092'], 9, ['broker-unreachable']],
  ['another host', ['10.0.0.3:29092', 'localhost:29092'], 9, []],
  ['another port', ['10.0.0.2:29093'], 9, []],
  ['that address only later', ['10.0.0.2:29092'], 0, []],
])('a refused dial, where the brokers advertise %s', (_, addresses, ms, rules) => {
  const Brokers = addresses
    .map((address) => address.split(':'))
    .map(([Host, port], NodeId) => ({ NodeId, Host, Port: Number(port) }));
  const steps = [
    { ms: 1, from: 'client', hex: request('Metadata', 1).toString('hex') },
    { ms: 2, from: 'broker', hex: response('Metadata', 1, { Brokers }).toString('hex') },
    { ms: 3, from: 'client', close: 'fin' },
  ];
  const [syn, answer] = segmentsOf({ steps: [] }, { ports: { client: 50001, broker: 29092 } });
  const refused = [syn, { ...answer, flags: FLAGS.reset, sequence: 0 }].map((each) => ({ ...each, ms }));
  const segments = [...segmentsOf({ steps }), ...refused].sort((one, other) => one.ms - other.ms);
  expect(rulesOf(pcapOf(segments))).toEqual(rules);
});
