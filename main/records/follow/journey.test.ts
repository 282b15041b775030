// On recordings of real clients and brokers. e2e/lab/scenarios says what each of them did.
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { openCapture } from '../../testing/captures.ts';
import { listRecords, stepsOf } from '../../testing/records.ts';

async function journeys(name, filter = 'api == Produce') {
  const capture = await openCapture(
    fileURLToPath(new URL(`../../../fixtures/scenarios/${name}.kaftap`, import.meta.url)),
  );
  const found = [];
  for (const record of listRecords(capture, filter).records)
    found.push({ record, steps: await stepsOf(capture, record) });
  return found;
}

test.for([
  ['duplicate-write--kafkajs', 'likely'],
  ['duplicate-write--sarama', 'likely'],
  ['idempotent-retry--franz-go', 'certain'],
])(
  '%s: of five equal records, only the one whose response was lost is sent twice',
  async ([name, resend]) => {
    const resends = (await journeys(name)).map(({ steps }) => steps.flatMap((step) => step.resend ?? []));
    expect(resends.filter(({ length }) => length > 0)).toEqual([[resend], [resend]]);
    expect(resends).toHaveLength(6);
  },
);

test('a record that meets a moved leader is refused, sent again, fetched and committed', async () => {
  const refused = (await journeys('healthy-leader-move--sarama')).find(({ record }) => record.error);
  expect(refused.steps).toMatchObject([
    { kind: 'produced', after: 0 },
    { kind: 'failed', error: 'NOT_LEADER_OR_FOLLOWER' },
    { kind: 'produced', resend: 'likely' },
    { kind: 'acknowledged' },
    { kind: 'fetched', again: false },
    { kind: 'committed', result: 'ok' },
  ]);
});

test.for(['kafkajs', 'franz-go', 'sarama', 'aiokafka'])(
  "%s: the producer's EndTxn and the consumer's Fetch agree on which records are aborted",
  async (client) => {
    const both = (await journeys(`healthy-transactions--${client}`, 'api == Fetch')).map(
      ({ record, steps }) => [
        record.aborted,
        !steps.find(({ kind }) => kind === 'transaction-ended').committed,
      ],
    );
    expect(new Set(both.map(String))).toEqual(new Set(['false,false', 'true,true']));
  },
);

test('a consumer that reads only what is committed drops the aborted records, and no others', async () => {
  const fetches = (await journeys('healthy-transactions--franz-go', 'api == Fetch')).flatMap(({ steps }) =>
    steps.filter(({ kind }) => kind === 'fetched').map(({ aborted, dropped }) => `${aborted} ${dropped}`),
  );
  expect(new Set(fetches)).toEqual(new Set(['false false', 'true true']));
});
