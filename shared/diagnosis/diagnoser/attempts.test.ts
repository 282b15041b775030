import { expect, test, vi } from 'vitest';
import { openCapture, recordedCapture } from '../../../main/testing/captures.ts';
import { exchange } from '../../../main/testing/exchange.ts';
import { connectInTurn } from '../../../main/testing/visits.ts';
import { listClients } from './client-list.ts';
import { diagnose } from './diagnose.ts';
import { Diagnoser } from './diagnoser.ts';

const wrong = { login: 'refused' };

/** Clears just before the connection `first` opens. */
async function clearedIn(first, load) {
  const { begin } = Diagnoser.prototype;
  const spy = vi.spyOn(Diagnoser.prototype, 'begin').mockImplementation(function (connection) {
    if (connection === first) this.attempts.start();
    begin.call(this, connection);
  });
  const { diagnoser } = await load();
  spy.mockRestore();
  return diagnoser;
}

const clearedBefore = (first, visits, record = connectInTurn) =>
  clearedIn(first, () => recordedCapture((recorder) => record(visits, recorder)));

test.each([2, 300])(
  '%i retries after a Clear stand alone, however many came before',
  { timeout: 60_000 },
  async (retries) => {
    const before = [{ ...wrong, client: 'gone' }, ...Array(299).fill(wrong)];
    const diagnoser = await clearedBefore(301, [...before, ...Array(retries).fill(wrong)]);
    const [finding, ...others] = diagnose(diagnoser, 1).findings;
    expect(others).toEqual([]);
    expect(finding).toMatchObject({ clients: ['billing'], connectionCount: retries });
    expect([finding.connections[0], finding.latest.connection]).toEqual([301, 300 + retries]);
    expect(listClients(diagnoser, 1).groups).toMatchObject([
      { name: 'billing', connections: [{ id: 301, alike: retries - 1 }] },
    ]);
    expect(diagnose(diagnoser).findings).toMatchObject([{ clientCount: 2, connectionCount: 300 + retries }]);
    expect(listClients(diagnoser).groups[1].connections).toMatchObject([{ id: 2, alike: 298 + retries }]);
  },
);

test('a connection that is open at a Clear stays listed', async () => {
  const open = { login: 'accepted', client: 'steady', staysOpen: true };
  const diagnoser = await clearedBefore(3, [open, wrong, { login: 'accepted' }]);
  expect(diagnose(diagnoser, 1).findings).toEqual([]);
  expect(listClients(diagnoser, 1).groups.map(({ connections }) => connections.map(({ id }) => id))).toEqual([
    [1],
    [3],
  ]);
});

test.each([
  [
    'topic-missing',
    'Metadata',
    12,
    { Topics: [{ Name: 'orders' }] },
    { Topics: [{ Name: 'orders', ErrorCode: 3 }] },
  ],
  ['request-failed', 'CreateTopics', 5, {}, { Topics: [{ Name: 'orders', ErrorCode: 38 }] }],
])(
  '%s points at the retry after a Clear, and goes without one',
  async (rule, api, version, asked, answer) => {
    const retry = (count, recorder) => {
      for (let connection = 1; connection <= count; connection++) {
        const time = connection * 1000;
        recorder.event({ type: 'open', connection, time, client: '10.0.0.1:1', broker: 'broker:9092' });
        exchange(recorder, connection, time, api, version, asked, answer);
        recorder.event({ type: 'close', connection, time, by: 'client', how: 'fin' });
      }
    };
    const diagnoser = await clearedBefore(21, 21, retry);
    expect(diagnose(diagnoser, 1).findings).toMatchObject([
      { rule, connections: [21], latest: { connection: 21 } },
    ]);
    expect(diagnose(diagnoser, diagnoser.attempts.start()).findings).toEqual([]);
  },
);

test('a run that gets over a fault is not judged by the run before it', async () => {
  const diagnoser = await clearedIn(4, () =>
    openCapture('fixtures/cases/kcat-fault-lost-reply-twice.kaftap'),
  );
  const titles = (since) => diagnose(diagnoser, since).findings.map(({ title }) => title);
  expect(titles(1)).toEqual(['Injected fault: the client recovered']);
  expect(titles(0)).toEqual(['Injected fault: records duplicated', 'Injected fault: the client recovered']);
});
