import { copyFileSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { leakedSecrets } from '../../main/testing/leaks.ts';
import { request, response } from '../../main/testing/messages.ts';
import { until } from '../../main/testing/proxy-rig.ts';
import { diagnoseCapture, runKaftap, showCapture } from '../lab/kaftap-cli.ts';
import { startProcess } from '../lab/processes.ts';
import { MiB, openClient, produce, scaled, startAnsweringBroker, startKaftap } from './rig.ts';

const times = (count, make) => Array.from({ length: count }, make);

test('a capture opens after SIGKILL amid traffic, and no later run overwrites it', async () => {
  const target = await startAnsweringBroker();
  const kaftap = await startKaftap(target);
  const client = openClient(kaftap.port);
  const traffic = (async () => {
    while (await client.ask(produce(1000)));
  })();
  await until(() => statSync(kaftap.file).size > MiB / 4);
  await kaftap.stop('SIGKILL');
  await traffic;
  const killed = readFileSync(kaftap.file);
  const { frames } = await showCapture(kaftap.file);
  // An exchange takes under 1,200 bytes of the file, and at most one is cut.
  expect(frames.length).toBeGreaterThan((2 * killed.length) / 1200 - 2);
  expect(frames.filter(({ api, labels }) => api !== 'Produce' || labels.length > 0)).toEqual([]);

  const again = await runKaftap([
    'proxy',
    '--target',
    target,
    '--listen',
    '127.0.0.1:0',
    '--write',
    kaftap.file,
  ]);
  expect(again).toMatchObject({ code: 2, stderr: expect.stringMatching(/^kaftap: .* already exists.*\n$/) });
  expect(readFileSync(kaftap.file).equals(killed)).toBe(true);
});

test('a broker killed mid-frame costs its own connection, which ends after the bytes that it sent', async () => {
  const script = `require('net').createServer((socket) => socket.on('data', () => socket.write(Buffer.from(process.argv[1], 'hex'), () => console.log('sent'))))
    .listen(0, '127.0.0.1', function () { console.log('port', String(this.address().port)); })`;
  const half = response('Fetch', 16, {
    Responses: [{ Partitions: [{ Records: Buffer.alloc(2000) }] }],
  }).subarray(0, 1000);
  const dying = startProcess(process.execPath, ['-e', script, half.toString('hex')]);
  const [, port] = await dying.waitFor(/port (\d+)\n/);
  const kaftap = await startKaftap(`127.0.0.1:${port},${await startAnsweringBroker()}`);
  const { socket } = openClient(kaftap.port);
  socket.write(request('Fetch', 16));
  await dying.waitFor(/sent/);
  await dying.stop('SIGKILL');
  expect(Buffer.concat(await socket.toArray())).toEqual(half);
  expect(await openClient(kaftap.port).isServed()).toBe(true);
  await kaftap.finish();
  const { frames, closes } = await showCapture(kaftap.file);
  expect(frames[1]).toMatchObject({
    api: 'Fetch',
    summary: expect.stringContaining('The connection ended after 1000 of'),
  });
  expect(closes[0]).toMatchObject({ connection: 1, by: 'broker' });
});

test('a client that never reads holds up only itself, in bounded memory', async () => {
  const fetched = response('Fetch', 16, { Responses: [{ Partitions: [{ Records: Buffer.alloc(MiB) }] }] });
  const kaftap = await startKaftap(await startAnsweringBroker(fetched));
  const idle = kaftap.peakMemory();
  const { socket } = openClient(kaftap.port);
  socket.write(Buffer.concat(times(2000, () => request('Fetch', 16))));
  const other = openClient(kaftap.port);
  for (let turn = 0; turn < scaled(500, 50_000); turn++) expect(await other.isServed()).toBe(true);
  expect(statSync(kaftap.file).size).toBeLessThan(64 * MiB);
  expect(kaftap.peakMemory() - idle).toBeLessThan(128 * MiB);
  socket.destroy();
  expect(await other.isServed()).toBe(true);
  expect((await kaftap.finish()).dropped).toBe(0);
});

test('2,000 connections at once are all served and recorded', async () => {
  const kaftap = await startKaftap(await startAnsweringBroker());
  const clients = times(2000, () => openClient(kaftap.port));
  for (let round = 0; round < 2; round++)
    expect(await Promise.all(clients.map(({ isServed }) => isServed()))).not.toContain(false);
  expect(kaftap.peakMemory()).toBeLessThan(400 * MiB);
  expect(await kaftap.finish()).toMatchObject({ recorded: 8000, dropped: 0 });
});

test('a storm of failed logins is recorded whole and folds into one finding, while another client goes on', async () => {
  const logins = scaled(3000, 100_000);
  const kaftap = await startKaftap(await startAnsweringBroker());
  const steady = openClient(kaftap.port);
  const handshake = request('SaslHandshake', 1, { Mechanism: 'PLAIN' });
  const token = request('SaslAuthenticate', 1, { AuthBytes: Buffer.from('\0alice\0heron-quartz-41c7') });
  for (let done = 0; done < logins; done += 50) {
    const attempts = times(50, async () => {
      const { ask, next } = openClient(kaftap.port);
      return [await ask(handshake), await ask(token), await next()].map(Boolean).join();
    });
    expect(new Set(await Promise.all(attempts))).toEqual(new Set(['true,true,false']));
    expect(await steady.isServed()).toBe(true);
  }
  expect(kaftap.peakMemory()).toBeLessThan(512 * MiB);
  expect(await kaftap.finish()).toMatchObject({ recorded: 4 * logins + logins / 25, dropped: 0 });
  expect(leakedSecrets(readFileSync(kaftap.file), ['heron-quartz-41c7'])).toEqual([]);
  const errors = (await diagnoseCapture(kaftap.file)).filter(({ severity }) => severity === 'error');
  expect(errors.map(({ rule }) => rule)).toEqual(['plain-rejected']);
});

// A connection takes two descriptors, so of two limits one runs out on accepting and one on dialling.
test.for([256, 257])(
  'with all %i descriptors in use, open connections go on, the user is told, and it recovers',
  async (limit) => {
    const kaftap = await startKaftap(await startAnsweringBroker(), { limit: `-n ${limit}` });
    const clients = [];
    do clients.push(openClient(kaftap.port));
    while (await clients.at(-1).isServed());
    await kaftap.waitFor(/warning: Kaftap ran out of file descriptors/);
    expect(await clients[0].isServed()).toBe(true);
    for (const { socket } of clients.slice(1)) socket.destroy();
    await until(() => openClient(kaftap.port).isServed());
    expect((await kaftap.finish()).dropped).toBe(0);
  },
);

test('a disk that takes no more costs recording, counted to the frame, and never traffic', async () => {
  const exchanges = scaled(300, 3000);
  const kaftap = await startKaftap(await startAnsweringBroker(), { limit: '-f 8000' });
  const client = openClient(kaftap.port);
  const frame = produce(MiB);
  for (let sent = 0; sent < exchanges; sent++) expect(await client.ask(frame)).toBeDefined();
  await kaftap.waitFor(/warning: The capture cannot be written: file too large. Traffic is still relayed/);
  expect(kaftap.peakMemory()).toBeLessThan(640 * MiB);
  const { stderr, recorded, dropped } = await kaftap.finish();
  const unwritten = Number(/lacks the last ([\d,]+) frames/.exec(stderr)[1].replaceAll(',', ''));
  expect(recorded + unwritten + dropped).toBe(2 * exchanges);
  expect((await showCapture(kaftap.file)).frames).toHaveLength(recorded);
});

test.for(['0', '8000'])(
  'with room for %s blocks on the disk, a refused login is still found',
  async (blocks) => {
    const kaftap = await startKaftap(await startAnsweringBroker(), { limit: `-f ${blocks}` });
    const busy = openClient(kaftap.port);
    const frame = produce(MiB);
    // More than may wait in memory.
    for (let sent = 0; sent < (blocks === '0' ? 1 : 260); sent++) await busy.ask(frame);
    const client = openClient(kaftap.port);
    await client.ask(request('SaslHandshake', 1, { Mechanism: 'PLAIN' }));
    await client.ask(request('SaslAuthenticate', 1, { AuthBytes: Buffer.from('\0alice\0not-this-one') }));
    const { stderr } = await kaftap.finish();
    expect(stderr).toContain('1 error, 0 warnings');
  },
);

test('a second writer is refused while a capture is recorded, but not once its proxy is killed', async () => {
  const kaftap = await startKaftap(await startAnsweringBroker());
  const other = `${kaftap.file}.other`;
  copyFileSync(kaftap.file, other);
  const replace = () => runKaftap(['export', other, '--to', kaftap.file, '--force']);
  expect(await replace()).toMatchObject({ code: 2, stderr: expect.stringContaining('is recording to') });
  await kaftap.stop('SIGKILL');
  expect((await replace()).code).toBe(0);
});
