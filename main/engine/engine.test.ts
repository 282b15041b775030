import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LogReader } from '../capture/log-reader.ts';
import { ProxiedSessions } from '../check/proxied-sessions.ts';
import { guardNewTraffic, saveAndStop } from '../front.ts';
import { openCapture, testFolder } from '../testing/captures.ts';
import { ask, newEngine, recording, relayThread, startBroker, statusWhen } from '../testing/engine-rig.ts';
import { request } from '../testing/messages.ts';
import { pcapOf, segmentsOf } from '../testing/packets.ts';
import { loadRecording, writeCapture } from '../testing/recordings.ts';
import { Recording } from './recording.ts';

test('a saved capture reopens with the same rows, and only its owner can read it', async () => {
  const { engine, folder, scratch, listen } = await recording();
  const path = join(folder, 'saved.kaftap');
  const live = await engine.rows({}, 0, 10);
  expect(live.rows).toMatchObject([
    { api: 'ListGroups', latency: null },
    { latency: expect.any(Number) },
    { title: 'Client closed' },
  ]);
  expect(await engine.saveCapture(path, false)).toEqual({ ok: true });
  expect(await statusWhen(engine, Boolean)).toMatchObject({
    name: 'saved.kaftap',
    unsaved: false,
    recording: true,
  });
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600);

  await ask(listen);
  await statusWhen(engine, ({ unsaved }) => unsaved);
  expect(await engine.openCapture(path)).toEqual({ ok: true });
  await statusWhen(engine, ({ loading }) => loading === null);
  expect(await engine.rows({}, 0, 10)).toEqual(live);
  expect(readdirSync(scratch)).toEqual([]);
});

test.each([
  [{ ok: true }, { name: 'sent.kaftap', unsaved: false }],
  [
    { ok: false, message: 'cut short' },
    { name: null, unsaved: true },
  ],
])('a save that is still to be delivered counts by how that ends: %o', async (outcome, status) => {
  const { engine, folder } = await recording();
  let deliver: (outcome: unknown) => void;
  const delivery = new Promise((resolve) => {
    deliver = resolve;
  });
  expect(await engine.saveCapture(join(folder, 'sent.kaftap'), false, 1, delivery)).toEqual({
    ok: true,
  });
  expect(await statusWhen(engine, Boolean)).toMatchObject({ name: null, unsaved: true });
  deliver(outcome);
  await delivery;
  expect(await statusWhen(engine, Boolean)).toMatchObject(status);
});

test('an order lapses with the capture that it names, even while it waits for its turn', async () => {
  const { engine, folder, target } = await recording();
  const file = join(folder, 'first.kaftap');
  await engine.saveCapture(file, false, 1);
  const proxy = { target, listen: '127.0.0.1:0' };
  const orders = (capture) => [
    engine.stopProxy(capture),
    engine.closeCapture(capture),
    engine.startProxy(proxy, {}, capture),
    engine.openCapture(file, capture),
    engine.openOtherCapture(file, capture),
    engine.closeOtherCapture(capture),
    engine.saveCapture(join(folder, 'saved'), false, capture),
    engine.exportCapture({ form: 'md', part: {}, anonymize: false }, join(folder, 'export'), false, capture),
    engine.setCap(3, '1..2', capture),
    engine.changeOptions(proxy, {}, [], capture),
    engine.startDemo(capture),
  ];
  const replaced = engine.startProxy(proxy, {}, 1);
  const outcomes = await Promise.all([...orders(1), ...orders(null)]);
  expect(await replaced).toEqual({ ok: true });
  outcomes.push(await engine.cancelCheck(1));
  for (const joinProxy of [false, true])
    outcomes.push(await engine.runCheck({ proxy, files: {}, joinProxy }, 1));
  for (const outcome of outcomes) expect(outcome.message).toMatch(/^Nothing was done/);
  expect(await statusWhen(engine, Boolean)).toMatchObject({ id: 2, recording: true, rows: 0 });
  expect(readdirSync(folder).sort()).toEqual(['first.kaftap', 'scratch']);
});

test('a refused save harms no file and leaves none', async () => {
  const { engine, folder } = await recording();
  const path = join(folder, 'notes.kaftap');
  writeFileSync(path, 'mine');
  expect(await engine.saveCapture(path, false)).toMatchObject({
    message: expect.stringContaining('already exists'),
  });
  const nowhere = join(folder, 'missing', 'a.kaftap');
  expect(await engine.saveCapture(nowhere, true)).toMatchObject({
    message: `Cannot write ${nowhere}: no such file or directory`,
  });
  expect(readFileSync(path, 'utf8')).toBe('mine');
  expect(readdirSync(folder).sort()).toEqual(['notes.kaftap', 'scratch']);
});

test('a refused start or open leaves the running proxy alone', async () => {
  const { engine, folder, target, listen } = await recording();
  expect(await engine.startProxy({ target: 'kafka', listen })).toMatchObject({ ok: false, option: 'target' });
  expect(await engine.startProxy({ target, listen: await startBroker() })).toMatchObject({
    ok: false,
    option: 'listen',
  });
  const ca = { name: 'ca.pem', base64: '' };
  expect(await engine.startProxy({ target, listen, tls: true }, { ca })).toMatchObject({ option: 'ca' });
  expect(await engine.openCapture(folder)).toMatchObject({
    message: expect.stringContaining('it is a folder'),
  });
  await ask(listen);
  expect(await statusWhen(engine, ({ frames }) => frames === 4)).toMatchObject({ id: 1, recording: true });
});

test('a new proxy takes over the port of the one that it replaces', async () => {
  const { engine, target, listen, scratch } = await recording();
  expect(await engine.startProxy({ target, listen })).toEqual({ ok: true });
  expect(await statusWhen(engine, Boolean)).toMatchObject({ id: 2, rows: 0, setup: { listen } });
  expect(readdirSync(scratch)).toHaveLength(1);
});

test('an open capture can be saved over its own file', async () => {
  const { engine, folder } = newEngine();
  const path = join(folder, 'own.kaftap');
  await writeCapture(path, [loadRecording('kafkajs-plain-ok')]);
  const before = readFileSync(path);
  await engine.openCapture(path);
  expect(await engine.saveCapture(path, true)).toEqual({ ok: true });
  expect(readFileSync(path)).toEqual(before);
  expect((await engine.rows({}, 0, 1)).rows).toMatchObject([{ api: 'ApiVersions' }]);
});

test.runIf(process.platform !== 'win32')('a named pipe is refused without waiting for a writer', async () => {
  const { engine, folder } = newEngine();
  const path = join(folder, 'live.pcap');
  execFileSync('mkfifo', [path]);
  expect(await engine.openCapture(path)).toMatchObject({ message: expect.stringContaining('is a pipe') });
});

test('a check that is about to retry with TLS leaves alone a capture opened meanwhile', async () => {
  const { engine, folder } = newEngine();
  const path = join(folder, 'other.kaftap');
  await writeCapture(path, [loadRecording('kafkajs-plain-ok')]);
  const { finish } = ProxiedSessions.prototype;
  const finishing = vi.spyOn(ProxiedSessions.prototype, 'finish').mockImplementationOnce(async function () {
    await engine.openCapture(path);
    return finish.call(this);
  });
  onTestFinished(() => finishing.mockRestore());
  const tlsAlert = Buffer.from('15030300020250', 'hex');
  const target = await startBroker((socket) => socket.end(tlsAlert));
  await engine.runCheck({ proxy: { target, listen: '127.0.0.1:0' }, files: {} });
  const report = await engine.checkReport();
  await vi.waitUntil(() => report.verdict, 20_000);
  expect(await statusWhen(engine, Boolean)).toMatchObject({ name: 'other.kaftap' });
});

test.each(['kaftap', 'pcap', 'pcap.gz'])(
  'a .%s file may be deleted as soon as it is open',
  async (ending) => {
    const { engine, folder } = newEngine();
    const path = join(folder, `upload.${ending}`);
    const login = loadRecording('kafkajs-plain-ok');
    const packets = pcapOf(segmentsOf(login));
    if (ending === 'kaftap') await writeCapture(path, [login]);
    else writeFileSync(path, ending === 'pcap' ? packets : gzipSync(packets));
    await engine.openCapture(path);
    rmSync(path);
    expect(await statusWhen(engine, ({ loading }) => loading === null)).toMatchObject({ connections: 1 });
    expect(await engine.saveCapture(join(folder, 'saved.kaftap'), false)).toEqual({ ok: true });
  },
);

function failReading(method) {
  const failing = vi.spyOn(LogReader.prototype, method).mockImplementation(() => {
    throw Object.assign(new Error('EIO: i/o error, read'), { code: 'EIO' });
  });
  onTestFinished(() => failing.mockRestore());
}

test('a disk that fails while a file is read gives a notice', async () => {
  const { engine, folder } = newEngine();
  const path = join(folder, 'far.kaftap');
  await writeCapture(path, [loadRecording('kafkajs-plain-ok')]);
  failReading('scan');
  await engine.openCapture(path);
  expect((await statusWhen(engine, ({ loading }) => loading === null)).notices).toEqual([
    { code: 'damaged', message: 'The capture cannot be read any further: i/o error' },
  ]);
});

test('a disk that fails while a live capture is read costs no traffic', async () => {
  const { engine, listen } = await recording();
  failReading('copyInto');
  await ask(listen);
  expect(await statusWhen(engine, ({ notices }) => notices.length > 0)).toMatchObject({
    recording: true,
    notices: [{ message: expect.stringContaining('i/o error') }],
  });
  await ask(listen);
});

async function recordingTo(path, replace = false) {
  const options = { target: await startBroker(), listen: '127.0.0.1:0' };
  const live = await Recording.start(options, { relayThread, write: { path, replace }, changed: () => {} });
  onTestFinished(() => live.close());
  await ask(live.capture.setup.listen);
  return live;
}

test('no writer replaces a capture while it is recorded, even under a new name', async () => {
  const { engine, folder } = await recording();
  const [first, path] = [join(folder, 'first.kaftap'), join(folder, 'live.kaftap')];
  const live = await recordingTo(first);
  renameSync(first, path);
  const message = `A running Kaftap is recording to ${path}: stop that one, or choose another name`;
  await expect(recordingTo(path, true)).rejects.toThrow(message);
  expect(await engine.saveCapture(path, true)).toMatchObject({ message });
  expect(await engine.exportCapture({ form: 'kaftap', part: {} }, path, true)).toMatchObject({ message });
  await live.stop();
  expect([live.file.fate, (await openCapture(path)).index.frames]).toEqual(['moved', 2]);
  expect(await engine.saveCapture(path, true)).toEqual({ ok: true });
});

test.runIf(process.platform !== 'win32').for([
  ['deleted', 'live.kaftap'],
  ['replaced', 'live-recovered.kaftap'],
  ['overwritten', undefined],
])('a live capture that is %s says so, and comes back as %s', async ([fate, name]) => {
  const folder = testFolder();
  const path = join(folder, 'live.kaftap');
  const live = await recordingTo(path);
  await live.settled();
  if (fate !== 'overwritten') rmSync(path);
  if (fate !== 'deleted') writeFileSync(path, 'another file');
  await ask(live.capture.setup.listen);
  await live.stop();
  expect(live.status().notices).toMatchObject([{ code: `file-${fate}` }]);
  expect(await live.file.restore()).toBe(name && join(folder, name));
  if (name) expect((await openCapture(join(folder, name))).index.frames).toBe(4);
  if (fate === 'replaced') expect(readFileSync(path, 'utf8')).toBe('another file');
});

test('nothing is written under the ending of another format', async () => {
  const { engine, folder, scratch } = await recording();
  for (const name of ['x.pcap', 'x.PCAPNG', 'x.md', 'x.json', 'x.kaftap.gz']) {
    await expect(recordingTo(join(folder, name))).rejects.toThrow('end the name in .kaftap');
    expect((await engine.saveCapture(join(folder, name), true)).message).toContain('end the name in .kaftap');
  }
  const report = await engine.exportCapture({ form: 'md', part: {} }, join(folder, 'x.html'), true);
  expect(report.message).toContain('end the name in .md');
  expect(readdirSync(folder).map((name) => join(folder, name))).toEqual([scratch]);
  expect(await engine.saveCapture(join(folder, 'run.2'), true)).toEqual({ ok: true });
});

test('a gzipped capture opens like the plain one, and says if it is cut', async () => {
  const { engine, folder, scratch } = newEngine();
  const path = join(folder, 'login.kaftap');
  await writeCapture(path, [loadRecording('kafkajs-plain-ok')]);
  const open = async (bytes) => {
    writeFileSync(`${path}.gz`, bytes);
    expect(await engine.openCapture(`${path}.gz`)).toEqual({ ok: true });
    const { notices } = await statusWhen(engine, ({ loading }) => loading === null);
    return { codes: notices.map(({ code }) => code), ...(await engine.rows({}, 0, 100)) };
  };
  const packed = gzipSync(readFileSync(path));
  expect((await open(packed)).rows).toEqual((await open(readFileSync(path))).rows);
  expect((await open(packed.subarray(0, -60))).codes).toEqual(['truncated']);
  expect(readdirSync(scratch)).toEqual([]);
});

async function askThrough(listen) {
  const socket = connect(Number(listen.split(':').at(-1)), 'localhost').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  socket.write(request('ListGroups', 0));
  await once(socket, 'data');
}

test('a save before a close also holds the traffic that came after the file was first written', async () => {
  const { engine, folder, listen } = await recording();
  const path = join(folder, 'saved.kaftap');
  const save = vi.fn(() => engine.saveCapture(path, true, 1));
  save.mockImplementationOnce(async () => {
    const outcome = await engine.saveCapture(path, true, 1);
    await askThrough(listen);
    return outcome;
  });
  expect(await saveAndStop(engine, 1, save)).toEqual({ ok: true });
  expect(await statusWhen(engine, Boolean)).toMatchObject({ recording: false, unsaved: false });
  await engine.openCapture(path);
  expect(await statusWhen(engine, ({ loading }) => loading === null)).toMatchObject({
    frames: 4,
    connections: 2,
  });
});

test('a save before a close that does not reach the user leaves the proxy running', async () => {
  const { engine, listen } = await recording();
  const cancelled = { ok: false, message: 'The download was cut short' };
  expect(await saveAndStop(engine, 1, async () => cancelled)).toEqual(cancelled);
  await askThrough(listen);
  expect(await statusWhen(engine, Boolean)).toMatchObject({ recording: true, unsaved: true, name: null });
});

test('traffic that came just after a save counts as unsaved at once', async () => {
  const { engine, folder, listen } = await recording();
  await engine.saveCapture(join(folder, 'saved.kaftap'), false);
  await ask(listen);
  expect((await engine.settledStatus()).capture.unsaved).toBe(true);
});

test('traffic that comes while a file is being chosen is not replaced unasked', async () => {
  const { engine, folder, listen } = await recording();
  const saved = join(folder, 'saved.kaftap');
  await engine.saveCapture(saved, false);
  const unlessNewTraffic = await guardNewTraffic(engine);
  await ask(listen);
  expect(await unlessNewTraffic(() => engine.openCapture(saved))).toMatchObject({ ok: false });
  expect((await engine.settledStatus()).capture).toMatchObject({ recording: true, frames: 4 });
});
