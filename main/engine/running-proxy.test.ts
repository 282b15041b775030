// What the window can change in a proxy that runs: its options and its faults.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ask, newEngine, recording, startBroker, statusWhen } from '../testing/engine-rig.ts';
import { request, response } from '../testing/messages.ts';

async function closedAddress() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const address = `127.0.0.1:${server.address().port}`;
  await once(server.close(), 'close');
  return address;
}

async function changeRows(engine) {
  const { rows } = await engine.rows({}, 0, 100);
  return rows
    .filter(({ connection }) => connection === 0)
    .map(({ title, summary }) => `${title}: ${summary}`);
}

test('a proxy takes another target and resumes at the same address, and each change is a row', async () => {
  const { engine, folder, target, listen } = await recording();
  let asked = 0;
  const other = await startBroker((socket) => socket.write(response('ListGroups', 0), () => asked++));
  const options = { target: other, listen: '127.0.0.1:0' };
  expect(await engine.changeOptions(options, {}, [])).toEqual({ ok: true });
  expect(await engine.changeOptions({ ...options, routes: [], tls: false }, {}, [])).toEqual({ ok: true });
  await ask(listen);
  await engine.stopProxy();
  await expect(ask(listen)).rejects.toThrow('ECONNREFUSED');
  expect((await engine.settledStatus()).capture).toMatchObject({ recording: false, changeable: {} });
  expect(await engine.changeOptions(options, {}, [])).toEqual({ ok: true });
  await engine.setCap(1, '..11');
  await ask(listen);
  expect(asked).toBe(2);

  const rows = [
    `Options changed: Broker address: ${target} → ${other}`,
    'Recording resumed: with the same options',
    'Options changed: Version caps: none → Fetch=0..11',
  ];
  await engine.saveCapture(join(folder, 'saved.kaftap'), false);
  expect(await changeRows(engine)).toEqual(rows);
  await engine.openCapture(join(folder, 'saved.kaftap'));
  const reopened = await statusWhen(engine, ({ loading }) => loading === null);
  expect(reopened).toMatchObject({
    frames: 6,
    connections: 3,
    notices: [],
    setup: { listen, targets: [other] },
  });
  expect(await changeRows(engine)).toEqual(rows);
});

test('a refused change leaves the old options and their connections working', async () => {
  const { engine, target, listen } = await recording();
  const open = connect(Number(listen.split(':')[1]), '127.0.0.1');
  onTestFinished(() => void open.destroy());
  await statusWhen(engine, ({ connections }) => connections === 2);
  const junk = { ca: { name: 'junk.pem', base64: 'anVuaw==' } };
  for (const [changes, files, option] of [
    [{ listen: target }, {}, 'listen'],
    [{ tls: true }, junk, 'ca'],
    [{ target: listen }, {}, 'target'],
    [{ routes: ['kafka'] }, {}, 'routes'],
  ]) {
    const options = { target, listen: '127.0.0.1:0', ...changes };
    expect(await engine.changeOptions(options, files, [])).toMatchObject({ ok: false, option });
    await ask(listen);
  }
  await once(open.end(request('ListGroups', 0)), 'data');
  expect(await changeRows(engine)).toEqual([]);
});

test('each connection is judged by the routes that it had, and an anonymized export hides them', async () => {
  const { engine, folder } = newEngine();
  const dead = await closedAddress();
  const options = { target: 'payments.corp.example:9092', listen: '127.0.0.1:0' };
  await engine.startProxy({ ...options, routes: [`${options.target}=${dead}`] });
  const { listen } = (await statusWhen(engine, Boolean)).setup;
  await ask(listen).catch(() => {});
  await engine.changeOptions({ target: await startBroker(), listen: options.listen }, {}, []);
  await ask(listen);
  const path = join(folder, 'shared.kaftap');
  await engine.exportCapture({ form: 'kaftap', part: {}, anonymize: true }, path, false);
  const summaries = async () => (await engine.diagnosis()).findings.map(({ summary }) => summary);
  expect(await summaries()).toEqual([
    `Kaftap's route for ${options.target} leads to ${dead}, which cannot be reached.`,
  ]);

  expect(readFileSync(path, 'latin1')).not.toMatch(/payments|corp/);
  await engine.openCapture(path);
  await statusWhen(engine, ({ loading }) => loading === null);
  expect(await summaries()).toEqual([expect.stringContaining("Kaftap's route for host-1")]);
  expect(await changeRows(engine)).toEqual([expect.stringMatching(/Routes: host-1\S+ → none/)]);
});

test('a dead target is said with no client, row or finding, until it comes up', async () => {
  const { engine } = await recording();
  const dead = await closedAddress();
  await engine.changeOptions({ target: dead, listen: '127.0.0.1:0' }, {}, []);
  await statusWhen(engine, ({ unreachable }) => unreachable?.match(`^${dead}: .*refused`));
  const server = createServer().listen(Number(dead.split(':')[1]), '127.0.0.1');
  onTestFinished(() => void server.close());
  await statusWhen(engine, ({ unreachable }) => !unreachable);
  expect((await engine.settledStatus()).capture).toMatchObject({ rows: 4, connections: 1 });
  expect((await engine.diagnosis()).findings).toEqual([]);
});

test('a fault rule applies at once to an open connection, counts its hits, and ends with its proxy', async () => {
  const { engine, target, listen } = await recording();
  const socket = connect(Number(listen.split(':')[1]), '127.0.0.1');
  onTestFinished(() => void socket.destroy());
  const errorCode = async () => {
    socket.write(request('ListGroups', 0));
    return (await once(socket, 'data'))[0].readInt16BE(8);
  };
  expect(await errorCode()).toBe(0);
  const [{ rule }] = await engine.faultsFor(1);
  expect(rule).toBe('error COORDINATOR_NOT_AVAILABLE times 1 when api == ListGroups && client == test');
  expect(await engine.setFaults([{ rule, on: true }])).toEqual({ ok: true });
  expect(await engine.setFaults([{ rule: 'delay', on: true }])).toMatchObject({ ok: false, option: 'fault' });
  expect([await errorCode(), await errorCode()]).toEqual([15, 0]);
  const { faults } = await statusWhen(engine, ({ faults }) => faults[0].hits > 0);
  expect(faults).toEqual([{ rule, on: true, hits: 1, left: 0 }]);

  await engine.stopProxy();
  expect(await engine.setFaults([{ rule, on: true }])).toMatchObject({ ok: false });
  await engine.startProxy({ target, listen: '127.0.0.1:0' });
  expect((await statusWhen(engine, Boolean)).faults).toEqual([]);
});
