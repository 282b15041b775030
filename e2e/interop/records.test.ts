import { describe, expect } from 'vitest';
import { recordValues, runClient } from '../lab/clients/clients.ts';
import { distinct, expectAllDecoded, framesOf, roundTrip, test } from './fixtures.ts';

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

  test.for(['gzip', 'snappy', 'lz4', 'zstd'] as const)(
    'arrive when compressed with %s',
    async (compression, { proxyTo }) => {
      const proxy = await proxyTo('plaintext');
      const result = await runClient('confluent-kafka', {
        bootstrap: proxy.address,
        compression,
        action: await roundTrip(3),
      });
      expect(result.error).toBeUndefined();
      expect(result.consumed.sort()).toEqual(recordValues(3));
      expectAllDecoded(await proxy.stop());
    },
  );
});
