// What a restart does to the brokers' ports.
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { freePort } from '../../e2e/lab/ports.ts';
import { request, response, responseBody } from '../testing/messages.ts';
import {
  dialPort,
  HOST,
  type ScriptedBroker,
  startBroker,
  startRig,
  temporaryPath,
  until,
} from '../testing/proxy-rig.ts';

let home: string;
let listen: number;
let target: ScriptedBroker;
let one: ScriptedBroker;
let two: ScriptedBroker;
let three: ScriptedBroker;

beforeEach(async () => {
  home = temporaryPath('home');
  vi.stubEnv('KAFTAP_HOME', home);
  listen = await freePort();
  [target, one, two, three] = await Promise.all([1, 2, 3, 4].map(startBroker));
});
afterEach(() => vi.unstubAllEnvs());

const stateFile = () => join(home, 'broker-ports', `${listen}.json`);

async function start({ to = target, port = listen, ...options } = {}) {
  const rig = await startRig({ target: `${HOST}:${to.port}`, listen: `${HOST}:${port}`, ...options });
  return {
    /** The port that a client is told for each node id, when the cluster has these brokers. */
    async announce(brokers, ClusterId = 'first') {
      const client = dialPort(rig.proxy.address.port);
      const broker = await to.accepted();
      client.send(request('Metadata', 12));
      await broker.readFrame();
      const Brokers = Object.entries(brokers).map(([id, each]) => ({
        NodeId: +id,
        Host: HOST,
        Port: each.port,
      }));
      broker.send(response('Metadata', 12, { Brokers, ClusterId }));
      const told = responseBody('Metadata', 12, await client.readFrame()).Brokers;
      return Object.fromEntries(told.map(({ NodeId, Port }) => [NodeId, Port]));
    },
    /** Resolves to the run's notices. */
    stop: async () => (await rig.stop()).events.filter(({ type }) => type === 'notice'),
  };
}

async function firstRun(brokers, options = {}) {
  const run = await start(options);
  const ports = await run.announce(brokers);
  await run.stop();
  return ports;
}

async function expectReaches(port, broker) {
  dialPort(port).send(request('Heartbeat', 0));
  expect(await (await broker.accepted()).readFrame()).toEqual(request('Heartbeat', 0));
}

async function expectLeadsNowhere(port) {
  const peer = dialPort(port);
  await until(() => peer.closed);
  expect(await peer.read()).toHaveLength(0);
}

it('opens each old port before any client bootstraps, and keeps that of a broker that is down', async () => {
  const ports = await firstRun({ 1: one, 2: two });
  const run = await start();
  await expectReaches(ports[1], one);
  await expectReaches(ports[2], two);
  const told = await run.announce({ 2: two, 3: three });
  expect(told[2]).toBe(ports[2]);
  expect(Object.values(ports)).not.toContain(told[3]);
  expect(await run.stop()).toEqual([]);
  expect(await firstRun({ 1: one, 2: two, 3: three })).toEqual({ ...ports, 3: told[3] });
});

it('has the ports on disk by the time that a client hears of them', async () => {
  const ports = await (await start()).announce({ 1: one });
  expect(JSON.parse(readFileSync(stateFile(), 'utf8')).assignments).toMatchObject([{ port: ports[1] }]);
});

it('follows brokers whose addresses changed, even to each other’s', async () => {
  const ports = await firstRun({ 1: one, 2: two });
  expect(await (await start()).announce({ 1: two, 2: three })).toEqual(ports);
  await expectReaches(ports[1], two);
  await expectReaches(ports[2], three);
});

it('leads nowhere while another broker has the address, also after a further restart', async () => {
  const ports = await firstRun({ 1: one });
  const second = await start();
  expect((await second.announce({ 2: one }))[2]).not.toBe(ports[1]);
  await expectLeadsNowhere(ports[1]);
  await second.stop();
  const third = await start();
  await expectLeadsNowhere(ports[1]);
  expect(await third.announce({ 1: two })).toEqual(ports);
  await expectReaches(ports[1], two);
});

it('does not take the same node id in another cluster for the same broker', async () => {
  const ports = await firstRun({ 1: one });
  expect(await (await start()).announce({ 1: two }, 'second')).not.toEqual(ports);
  await expectReaches(ports[1], one);
});

it('keeps the old ports closed for another target, and has them again for the first', async () => {
  const ports = await firstRun({ 1: one });
  const other = await start({ to: three });
  expect(await other.announce({ 1: two }, 'second')).not.toEqual(ports);
  await expectLeadsNowhere(ports[1]);
  await other.stop();
  await start();
  await expectReaches(ports[1], one);
});

it('gives the same cluster its old ports through another target', async () => {
  const ports = await firstRun({ 1: one, 2: two });
  expect(await firstRun({ 2: two }, { to: three })).toEqual({ 2: ports[2] });
});

it('leaves alone the ports of a Kaftap on another address, running or not', async () => {
  const brokerPorts = `${listen + 100}-${listen + 199}`;
  const stopped = await firstRun({ 1: one }, { brokerPorts });
  const running = await start({ port: await freePort(), brokerPorts });
  const unnamed = await start({ port: 0, brokerPorts });
  const told = [stopped, await running.announce({ 1: two }), await unnamed.announce({ 1: three })];
  expect(new Set(told.map((each) => each[1])).size).toBe(3);
  await start({ brokerPorts });
  await expectReaches(stopped[1], one);
});

it('says that an old port is taken, and moves only its broker', async () => {
  const ports = await firstRun({ 1: one, 2: two });
  const squatter = createServer().listen(ports[1], HOST);
  onTestFinished(() => void squatter.close());
  await once(squatter, 'listening');
  const run = await start();
  const told = await run.announce({ 1: one, 2: two });
  expect(told[2]).toBe(ports[2]);
  await expectReaches(told[1], one);
  expect(await run.stop()).toMatchObject([
    { message: expect.stringContaining(`port ${ports[1]} of broker 1 (address already in use)`) },
  ]);
});

it('keeps to a changed range, within which no port changes hands', async () => {
  const ports = await firstRun({ 1: one, 2: two });
  const run = await start({ brokerPorts: `${ports[2]}-${ports[2] + 50}` });
  const told = await run.announce({ 1: one, 2: two });
  expect(told[2]).toBe(ports[2]);
  expect(told[1]).toBeGreaterThan(ports[2]);
  await expectLeadsNowhere(ports[1]);
  expect(await run.stop()).toMatchObject([{ code: 'broker-port-lost' }]);
});

it('gives a full range to another cluster with a warning, but never to another broker of the same', async () => {
  const port = await freePort();
  const brokerPorts = `${port}-${port}`;
  await firstRun({ 1: one }, { brokerPorts });
  const same = await start({ brokerPorts });
  expect(await same.announce({ 2: two })).toEqual({ 2: two.port });
  expect(await same.announce({ 1: one })).toEqual({ 1: port });
  expect(await same.stop()).toMatchObject([{ message: expect.stringContaining(stateFile()) }]);
  const other = await start({ to: three, brokerPorts });
  expect(await other.announce({ 1: two }, 'second')).toEqual({ 1: port });
  expect(await other.stop()).toMatchObject([{ code: 'broker-port-reused' }]);
});

it('without a folder to write to, says so and derives the ports from the node ids', async () => {
  writeFileSync(home, 'a file, as no permission stops root');
  const ports = await firstRun({ 10: one, 20: two });
  const run = await start();
  expect(await run.announce({ 20: two })).toEqual({ 20: ports[20] });
  expect(await run.stop()).toMatchObject([{ code: 'broker-ports-unsaved' }]);
});

it.each(['', '{"version":1,"assignments":[{"po', '{"version":1,"assignments":[{"port":0}]}'])(
  'says that the file %j is damaged, and starts a new one',
  async (content) => {
    mkdirSync(dirname(stateFile()), { recursive: true });
    writeFileSync(stateFile(), content);
    const run = await start();
    const ports = await run.announce({ 1: one });
    expect(await run.stop()).toMatchObject([{ code: 'broker-ports-damaged' }]);
    await start();
    await expectReaches(ports[1], one);
  },
);

it('leaves the file of a newer Kaftap as it is', async () => {
  mkdirSync(dirname(stateFile()), { recursive: true });
  writeFileSync(stateFile(), '{"version":2}');
  await firstRun({ 1: one });
  expect(readFileSync(stateFile(), 'utf8')).toBe('{"version":2}');
});

it('keeps nothing for a listening port of 0', async () => {
  await firstRun({ 1: one }, { port: 0 });
  expect(existsSync(home)).toBe(false);
});

it('reads a real file of version 1', async () => {
  const fixture = new URL('../../fixtures/broker-ports-1.json', import.meta.url);
  const { assignments } = JSON.parse(readFileSync(fixture, 'utf8'));
  mkdirSync(dirname(stateFile()), { recursive: true });
  copyFileSync(fixture, stateFile());
  const rig = await startRig({ target: assignments[0].targets[0], listen: `${HOST}:${listen}` });
  const { events } = await rig.stop();
  expect(events.filter(({ type }) => type === 'listener')).toMatchObject(
    [1, 2, 3].map((nodeId) => ({ nodeId, listen: `${HOST}:${20_592 + nodeId}` })),
  );
});
