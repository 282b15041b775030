import { describe, expect } from 'vitest';
import { recordValues, runClient } from '../lab/clients/clients.ts';
import { CODECS, exchangeRecords, SENT_RECORDS } from '../lab/clients/record-exchange.ts';
import { runKaftap, showRecords } from '../lab/kaftap-cli.ts';
import { distinct, expectAllDecoded, expectNoSecret, framesOf, lab, roundTrip, test } from './fixtures.ts';
import { follow } from './follow.ts';

describe.concurrent('records', () => {
  test('arrive when they are sent with acks=0, which no response follows', async ({ proxyTo }) => {
    const proxy = await proxyTo('plaintext');
    const job = { bootstrap: proxy.address, settings: { acks: 0 }, action: await roundTrip(12) };
    const result = await runClient('confluent-kafka', job);
    expect(result.error).toBeUndefined();
    expect(result.consumed.sort()).toEqual(recordValues(12).sort());

    const capture = await proxy.stop();
    expectAllDecoded(capture);
    expect(distinct(framesOf(capture, 'Produce'), ({ labels }) => labels.join())).toEqual([
      'no-response-expected',
    ]);
  });

  test.for(['java', 'confluent-kafka'] as const)(
    'from %s decode to what was sent, in every codec, on their way in and out',
    async (client, { proxyTo }) => {
      const [proxy, topic] = await Promise.all([proxyTo('plaintext'), lab.createTopic('records')]);
      await exchangeRecords(client, proxy.address, topic);
      const capture = await proxy.stop();
      expectAllDecoded(capture);

      const sent = CODECS.flatMap(() => SENT_RECORDS);
      for (const api of ['Produce', 'Fetch']) {
        // The newest versions of both carry only the topic's id.
        const lines = await showRecords(capture.file, `api == ${api} && topic == ${topic}`);
        expect(lines.record).toMatchObject(sent);
        expect(distinct(lines.record, (record) => `${record.topic} ${record.partition}`)).toEqual([
          `${topic} 0`,
        ]);
        expect(
          distinct(
            lines.batch.filter(({ problem }) => !problem),
            ({ codec }) => codec,
          ),
        ).toEqual(CODECS.toSorted());
        expect(lines.record[1]).toMatchObject({ valueSchemaId: 100001, valueText: '{"id":2}' });
        if (api === 'Produce') continue;
        expect(lines.record.map(({ offset }) => offset)).toEqual(sent.map((_, index) => String(index)));
        expect(distinct(lines.batch, ({ problem }) => problem)).toEqual(['partial', undefined]);
      }

      const { subscription, assignment, frame } = await showRecords(capture.file, `group == ${topic}`);
      const decoded = { group: topic, topics: [topic], problem: null };
      for (const blob of subscription) expect(blob).toMatchObject(decoded);
      for (const blob of assignment)
        expect(blob).toMatchObject({ ...decoded, partitions: [{ topic, partitions: [0] }] });
      const holders = new Set([...subscription, ...assignment].map((blob) => blob.frame));
      expect(
        distinct(
          frame.filter(({ id }) => holders.has(id)),
          ({ api, direction }) => `${api} ${direction}`,
        ),
      ).toEqual([
        ...(client === 'java' ? ['DescribeGroups response'] : []),
        ...['JoinGroup request', 'JoinGroup response', 'SyncGroup request', 'SyncGroup response'],
      ]);
    },
  );

  test('arrive whole under --no-records, and are nowhere in the capture or the output', async ({
    proxyTo,
  }) => {
    const proxy = await proxyTo('plaintext', ['--no-records']);
    const result = await runClient('kafkajs', { bootstrap: proxy.address, action: await roundTrip(3) });
    expect(result.consumed.sort()).toEqual(recordValues(3));

    const capture = await proxy.stop();
    expectAllDecoded(capture);
    expectNoSecret(capture, ...recordValues(3));
    const { stdout, stderr } = await runKaftap([
      'show',
      capture.file,
      '--records',
      '--filter',
      'label == records-dropped',
    ]);
    expect(stdout).toMatch(/Produce.*records not kept.*Fetch.*records not kept/s);
    expect(stderr).toMatch(/^The records of \d+ frames were not kept/);

    const search = await runKaftap(['show', capture.file, '--filter', 'value ~ record']);
    expect(search.stderr).toMatch(/^No frame matches.*The records of \d+ frames were not kept/s);
    const gate = await runKaftap(['diagnose', capture.file, '--forbid', 'value ~ record']);
    expect([gate.code, gate.stdout]).toEqual([1, expect.stringContaining('were not kept')]);
  });

  test('are found inside LZ4 batches, and followed to the two groups that read them', async ({ proxyTo }) => {
    const [proxy, topic] = await Promise.all([proxyTo('plaintext'), lab.createTopic('follow')]);
    const groups = ['billing', 'audit'].map((name) => `${name}-${topic}`);
    const job = { bootstrap: proxy.address, compression: 'lz4' } as const;
    await runClient('confluent-kafka', {
      ...job,
      clientId: 'shop',
      action: { kind: 'produce', topic, count: 5 },
    });
    for (const group of groups)
      await runClient('confluent-kafka', {
        ...job,
        clientId: group,
        action: { kind: 'consume', topic, group, count: 5 },
      });
    const { file } = await proxy.stop();

    const { record, batch } = await showRecords(file, 'value ~ RECORD-3- && offset == 3');
    expect(distinct(batch, ({ codec }) => codec)).toEqual(['lz4']);
    expect(record).toMatchObject(
      ['acknowledged', 'delivered', 'delivered'].map((outcome) => ({
        outcome,
        logOffset: '3',
        valueText: recordValues(5)[3],
      })),
    );
    expect(await follow(file, 'offset == 3')).toMatchObject([
      { kind: 'produced', client: 'shop', after: 0 },
      { kind: 'acknowledged', offset: '3' },
      ...groups.flatMap((group) => [
        { kind: 'fetched', client: group, group, again: false },
        { kind: 'committed', group, result: 'ok' },
      ]),
    ]);
  });
});
