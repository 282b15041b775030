// The JVM's hook reads Fetch responses by itself, so it is held to Kafka's schemas here.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { request, response } from '../../main/testing/messages.ts';
import { findApiNamed } from '../../shared/protocol/schemas.ts';
import { CLI } from '../lab/kaftap-cli.ts';
import { run } from '../lab/processes.ts';
import { newPath } from './jvm-runs.ts';

const PROGRAM = fileURLToPath(new URL('../lab/jvm/SkipRecords.java', import.meta.url));
const aborted = (length) => Array.from({ length }, () => ({ ProducerId: 7n, FirstOffset: 9n }));

/** Requests and responses, in which the records that should be skipped are filled with `filler`. */
function exchanges(filler) {
  const [skipped, kept] = [(size) => Buffer.alloc(size, filler), (size) => Buffer.alloc(size, 'k')];
  const topic = (...Partitions) => ({ Topic: 'orders', TopicId: 'q1w2e3r4t5y6u7i8o9p0aQ', Partitions });
  const versions = Array.from({ length: findApiNamed('Fetch').max - 3 }, (_, at) => 4 + at);
  return versions
    .flatMap((version) => [
      [
        'Fetch',
        version,
        {
          Responses: [
            topic(),
            topic(
              { Records: skipped(70_000), HighWatermark: 5n, AbortedTransactions: aborted(2) },
              { Records: null, ErrorCode: 6, CurrentLeader: { LeaderId: 2, LeaderEpoch: 3 } },
              { Records: skipped(1), AbortedTransactions: null },
            ),
            topic({ Records: skipped(70_000) }),
          ],
          NodeEndpoints: [{ NodeId: 2, Host: 'broker-2', Port: 9092 }],
        },
      ],
      ['Fetch', version, { Responses: [topic({ Records: kept(1000) })] }],
      [
        'Fetch',
        version,
        { Responses: [topic({ Records: kept(140_000), AbortedTransactions: aborted(100) })] },
      ],
      ['SaslAuthenticate', 2, { AuthBytes: kept(140_000) }],
    ])
    .map(([api, version, body], id) => [request(api, version, {}, id), response(api, version, body, id)]);
}

test.each([3, 700, 1_000_000])(
  'skips only the records of large Fetches, in reads of up to %i bytes',
  async (size) => {
    const [input, output] = [newPath('bin'), newPath('bin')];
    writeFileSync(input, Buffer.concat(exchanges('r').flat()));
    await run('java', [
      '-cp',
      CLI.replace('cli.js', 'hooks/kaftap-agent.jar'),
      PROGRAM,
      `${size}`,
      input,
      output,
    ]);
    const expected = Buffer.concat(exchanges(0).map(([, answer]) => answer));
    expect(Buffer.compare(readFileSync(output), expected)).toBe(0);
  },
);
