import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { UserError } from '../../shared/user-error.ts';
import { DEFAULT_RECORDING, LogRecorder } from '../capture/log-recorder.ts';
import { LogWriter } from '../capture/log-writer.ts';
import { request, response, responseBody } from '../testing/messages.ts';
import { dialPort, HOST, startBroker, startRig, temporaryPath, until } from '../testing/proxy-rig.ts';
import { KafkaProxy } from './proxy.ts';
import { parseSettings } from './settings.ts';

const ofType = ({ events }, wanted) => events.filter(({ type }) => type === wanted);
const node = (NodeId, Port, Host = HOST) => ({ NodeId, Host, Port });

/** The brokers that the client is told of when the broker names these. */
async function announce({ client, broker }, Brokers) {
  client.send(request('Metadata', 12));
  await broker.readFrame();
  broker.send(response('Metadata', 12, { Brokers }));
  return responseBody('Metadata', 12, await client.readFrame()).Brokers;
}

async function expectReaches(port, broker) {
  dialPort(port).send(request('Heartbeat', 0));
  expect(await (await broker.accepted()).readFrame()).toEqual(request('Heartbeat', 0));
}

describe('broker listeners', () => {
  it('open in the order of node ids, stay for the run, and each lead to their own broker', async () => {
    const [rig, one, two] = [await startRig(), await startBroker(), await startBroker()];
    const brokers = [node(2, two.port), node(1, one.port)];
    const [first, second] = [await rig.link(), await rig.link()];
    const [told, alsoTold] = await Promise.all([announce(first, brokers), announce(second, brokers)]);
    expect(alsoTold).toEqual(told);
    expect(await announce(first, brokers.slice(0, 1))).toEqual(told.slice(0, 1));
    expect(told[1].Port).toBeGreaterThan(rig.proxy.address.port);
    expect(told[0].Port).toBeGreaterThan(told[1].Port);
    await expectReaches(told[0].Port, two);
    await expectReaches(told[1].Port, one);
    expect(ofType(await rig.stop(), 'open').map(({ nodeId }) => nodeId)).toEqual([null, null, 2, 1]);
  });

  it('dial by --route and are named by --advertise-host', async () => {
    const hidden = await startBroker();
    const rig = await startRig({
      routes: [`kafka.invalid:9092=${HOST}:${hidden.port}`],
      advertiseHost: 'host.docker.internal',
    });
    const [told] = await announce(await rig.link(), [node(1, 9092, 'Kafka.invalid')]);
    expect(told.Host).toBe('host.docker.internal');
    await expectReaches(told.Port, hidden);
  });

  it('deliver a response that waited for them before the close behind it', async () => {
    for (const how of ['fin', 'reset']) {
      const { client, broker } = await (await startRig()).link();
      client.send(request('Metadata', 12));
      await broker.readFrame();
      broker.send(response('Metadata', 12, { Brokers: [node(1, 9092, 'kafka.invalid')] }));
      broker.close(how);
      expect(responseBody('Metadata', 12, await client.readFrame()).Brokers[0].Host).toBe(HOST);
      expect(await until(() => client.closed)).toBe(how);
    }
  });

  it('pass an address on unchanged, with a notice, when --broker-ports has no free port', async () => {
    const { port } = await startBroker();
    const rig = await startRig({ brokerPorts: `${port}-${port}` });
    const broker = node(1, 9092, 'kafka.invalid');
    expect(await announce(await rig.link(), [broker])).toMatchObject([broker]);
    expect(ofType(await rig.stop(), 'notice')[0].message).toContain(
      `no port from ${port} to ${port} is free`,
    );
  });
});

describe('closes', () => {
  it.each([
    ['client', 'broker', 'fin'],
    ['client', 'broker', 'reset'],
    ['broker', 'client', 'fin'],
    ['broker', 'client', 'reset'],
  ])('reach from %s to %s as a %s, after the last byte', async (from, to, how) => {
    const rig = await startRig();
    const ends = await rig.link();
    ends.client.send(request('Metadata', 1));
    await ends.broker.readFrame();
    const last = (from === 'client' ? request : response)('Metadata', 1).subarray(0, 13);
    ends[from].send(last);
    ends[from].close(how);
    expect(await until(() => ends[to].closed)).toBe(how);
    expect(await ends[to].read()).toEqual(last);
    const log = await rig.stop();
    expect(ofType(log, 'close')).toMatchObject([{ by: from, how }]);
    expect(log.frames[1].notes.problem).toContain('The connection ended after 13 of');
  });

  it('leave the other direction open after a half-close, even one made during the dial', async () => {
    const rig = await startRig();
    const client = dialPort(rig.proxy.address.port);
    client.send(request('Heartbeat', 0));
    client.close('fin');
    const broker = await rig.broker.accepted();
    await until(() => broker.closed);
    expect(await broker.read()).toEqual(request('Heartbeat', 0));
    broker.send(response('Heartbeat', 0));
    expect(await client.readFrame()).toEqual(response('Heartbeat', 0));
  });

  it('are Kaftap’s own when it stops', async () => {
    const rig = await startRig();
    const { client, broker } = await rig.link();
    expect(ofType(await rig.stop(), 'close')).toMatchObject([{ by: 'kaftap', reason: 'Kaftap stopped' }]);
    await until(() => client.closed && broker.closed);
  });
});

describe('a broker that cannot be reached', () => {
  /** Its socket is connected, so the port stays ours while nothing listens on it. */
  async function refusingPort() {
    const broker = await startBroker();
    const { socket } = dialPort(broker.port);
    await broker.accepted();
    return socket.localPort;
  }

  it('is recorded with the client’s first frame, and the client is reset', async () => {
    const rig = await startRig({ target: `${HOST}:${await refusingPort()}` });
    const client = dialPort(rig.proxy.address.port);
    client.send(request('ApiVersions', 3));
    expect(await until(() => client.closed)).toBe('reset');
    const log = await rig.stop();
    expect(ofType(log, 'dial-failed')).toMatchObject([
      { code: 'ECONNREFUSED', message: 'connection refused' },
    ]);
    expect(ofType(log, 'close')).toMatchObject([{ by: 'kaftap', how: 'reset' }]);
    expect(log.frames).toHaveLength(1);
  });

  it('gives way to the next target, which is then tried first', async () => {
    const working = await startBroker();
    const rig = await startRig({ target: `${HOST}:${await refusingPort()},${HOST}:${working.port}` });
    await expectReaches(rig.proxy.address.port, working);
    await expectReaches(rig.proxy.address.port, working);
    expect(ofType(await rig.stop(), 'dial-failed')).toHaveLength(1);
  });
});

it.each([
  ['a negative size', 'ffffffff0102030405060708'],
  ['a huge size', '7ffffff00003000100000001'],
  ['a size just within the limit', '07fffff00003000100000001'],
  ['text', Buffer.from('hello, is anyone there?\n').toString('hex')],
])('%s is relayed, allocates nothing and harms no other connection', async (_, hex) => {
  const rig = await startRig();
  const [bad, good] = [await rig.link(), await rig.link()];
  const garbage = Buffer.from(hex, 'hex');
  const before = process.memoryUsage().arrayBuffers;
  for (const [from, to] of [
    [bad.client, bad.broker],
    [bad.broker, bad.client],
  ]) {
    from.send(garbage);
    expect(await to.read(garbage.length)).toEqual(garbage);
  }
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(32 << 20);
  expect(await announce(good, [node(1, 9092, 'kafka.invalid')])).toMatchObject([{ Host: HOST }]);
});

it.each([
  ['client', 'broker'],
  ['broker', 'client'],
])(
  'holds the %s back while the %s does not read, and then delivers every byte',
  { timeout: 60_000 },
  async (from, to) => {
    const rig = await startRig({ records: false });
    const [ends, other] = [await rig.link(), await rig.link()];
    const count = 64;
    // The frames differ, so that a buffer used again before it is written would show.
    const frames = Array.from({ length: count }, (_, index) => {
      const Records = Buffer.alloc(1 << 20, index);
      return from === 'client'
        ? request('Produce', 9, { TopicData: [{ PartitionData: [{ Records }] }] })
        : response('Fetch', 16, { Responses: [{ Partitions: [{ Records }] }] });
    });
    if (from === 'broker') {
      ends.client.send(...new Array(count).fill(request('Fetch', 16)));
      await ends.broker.read(count * request('Fetch', 16).length);
    }
    ends[to].socket.pause();
    const before = rig.proxy.recorder.frames;
    for (const frame of frames) ends[from].socket.write(frame);

    // Each round trip on the other connection gives the proxy a turn to read more, if it is going to.
    for (let turn = 0; turn < count; turn++) await announce(other, []);
    expect(rig.proxy.recorder.frames - before - 2 * count).toBeLessThan(count / 2);
    ends[to].socket.resume();
    const sent = Buffer.concat(frames);
    expect((await ends[to].read(sent.length)).equals(sent)).toBe(true);
  },
);

it('relays on while the disk hangs', async () => {
  const writes = [];
  let hanging = true;
  const disk =
    () =>
    ([bytes], _position, done) =>
      hanging ? writes.push(() => done(null, bytes.length)) : done(null, bytes.length);
  const rig = await startRig({ disk, recording: { maxUnwrittenBytes: 1000 } });
  const ends = await rig.link();
  await until(() => writes.length > 0);
  for (let turn = 0; turn < 20; turn++) expect(await announce(ends, [])).toEqual([]);
  expect(rig.proxy.recorder.dropped).toBeGreaterThan(20);
  hanging = false;
  writes[0]();
});

it('numbers the connections of two proxies that share a recorder apart', async () => {
  const rig = await startRig();
  const other = await startBroker();
  const options = { target: `${HOST}:${other.port}`, listen: `${HOST}:0` };
  const second = await KafkaProxy.start(parseSettings(options), options, () => rig.proxy.recorder);
  await rig.link();
  dialPort(second.address.port);
  await other.accepted();
  second.stop();
  await rig.link();
  const { events } = await rig.stop();
  expect(
    events.filter(({ type }) => type === 'open').map(({ connection, broker }) => [connection, broker]),
  ).toEqual([
    [1, `${HOST}:${rig.broker.port}`],
    [2, options.target],
    [3, `${HOST}:${rig.broker.port}`],
  ]);
  expect(events.filter(({ type }) => type === 'stop')).toHaveLength(1);
});

describe('a start that is refused leaves no file:', () => {
  async function refusal(options) {
    const path = temporaryPath();
    const error = await KafkaProxy.start(
      parseSettings(options),
      options,
      () => new LogRecorder(new LogWriter({ path, replace: false }), DEFAULT_RECORDING),
    ).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(existsSync(path)).toBe(false);
    return error.message;
  }

  it('a busy port', async () => {
    const { port } = await startBroker();
    expect(await refusal({ target: 'kafka.invalid:9092', listen: String(port) })).toBe(
      `Cannot listen on localhost:${port}: the port is in use. Stop what holds it, or listen on another`,
    );
  });

  it('an address that is not this machine’s', async () => {
    expect(await refusal({ target: 'kafka.invalid:9092', listen: '192.0.2.1:0' })).toContain(
      'not an address of this machine',
    );
  });

  it('a target that is the proxy itself', async () => {
    const rig = await startRig();
    const address = `${HOST}:${rig.proxy.address.port}`;
    await rig.stop();
    expect(await refusal({ target: address, listen: address })).toContain("is Kaftap's own listener");
  });
});
