import { once } from 'node:events';
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { request, response, responseBody } from '../../main/testing/messages.ts';
import { diagnoseCapture, showCapture } from '../lab/kaftap-cli.ts';
import { MiB, openClient, produce, scaled, startAnsweringBroker, startKaftap } from './rig.ts';

test('a frame past 128 MiB is relayed and listed by size, and the next is read', async () => {
  const kaftap = await startKaftap(await startAnsweringBroker());
  const client = openClient(kaftap.port);
  const frame = produce(129 * MiB);
  expect(await client.ask(frame)).toBeDefined();
  expect(await client.isServed()).toBe(true);
  await kaftap.finish();
  expect((await showCapture(kaftap.file)).frames).toMatchObject([
    {
      api: 'Produce',
      size: frame.length,
      labels: ['not-kept'],
      summary: 'The frame declares 129 MiB, past the limit of 128 MiB; it was relayed but not kept',
    },
    { api: 'Produce', labels: [] },
    { api: 'Heartbeat', labels: [] },
    { api: 'Heartbeat', labels: [] },
  ]);
});

test('forty consumers that are slow to read 30 MB each take little memory, and are recorded', async () => {
  const answer = response('Fetch', 17, { Responses: [{ Partitions: [{ Records: Buffer.alloc(30e6) }] }] });
  const kaftap = await startKaftap(await startAnsweringBroker(answer));
  const sockets = Array.from({ length: 40 }, () => openClient(kaftap.port).socket);
  for (const socket of sockets) socket.write(request('Fetch', 17));
  await Promise.all(sockets.map((socket) => once(socket, 'readable')));
  for (const socket of sockets) {
    let missing = answer.length;
    for await (const chunk of socket) {
      missing -= chunk.length;
      if (missing <= 0) break;
    }
    expect(missing).toBe(0);
  }
  expect(kaftap.peakMemory()).toBeLessThan(600e6);
  expect(await kaftap.finish()).toMatchObject({ recorded: 80, dropped: 0 });
});

test.each([
  [MiB / 10, /The capture has reached its limit of (4 MiB|2 GiB)/],
  [MiB, /without their records, which would pass the capture's limit of (4 MiB|2 GiB)/],
])(
  'past its size, a capture of %i-byte records grows no further, and the user is told',
  async (bytes, warning) => {
    const size = scaled(4, 2048);
    const kaftap = await startKaftap(await startAnsweringBroker(), {
      args: size === 2048 ? [] : ['--max-size', `${size}MiB`],
    });
    const client = openClient(kaftap.port);
    const frame = produce(Math.floor(bytes));
    // A slow disk drops frames, so the size may take more of them than it holds.
    let exchanges = 0;
    for (; statSync(kaftap.file).size < (size - 1.5) * MiB; exchanges++) await client.ask(frame);
    for (let more = 0; more < 20; more++, exchanges++) expect(await client.ask(frame)).toBeDefined();
    const { stderr, recorded, dropped } = await kaftap.finish();
    expect(stderr).toMatch(warning);
    expect(recorded + dropped).toBe(2 * exchanges);
    expect(statSync(kaftap.file).size).toBeLessThan((size + 0.25) * MiB);
  },
);

test('past 1,024 broker listeners an address passes unchanged, with a finding', async () => {
  const Brokers = Array.from({ length: 1025 }, (_, NodeId) => ({
    NodeId,
    Host: `b${NodeId}.invalid`,
    Port: 9092,
  }));
  // On a loopback address of their own, these listeners take no port from anything else.
  const host = '127.0.0.2';
  const kaftap = await startKaftap(await startAnsweringBroker(response('Metadata', 1, { Brokers })), {
    host,
  });
  const told = responseBody(
    'Metadata',
    1,
    await openClient(kaftap.port, host).ask(request('Metadata', 1)),
  ).Brokers;
  expect(new Set(told.filter(({ Host }) => Host === host).map(({ Port }) => Port)).size).toBe(1024);
  expect(told.at(-1)).toMatchObject(Brokers.at(-1));
  const message =
    'The broker at b1024.invalid:9092 has no listener, because the limit of 1,024 broker listeners is reached';
  expect((await kaftap.finish()).stderr).toContain(message);
  expect(JSON.stringify(await diagnoseCapture(kaftap.file))).toContain(message);
});
