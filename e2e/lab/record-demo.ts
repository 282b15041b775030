// Records what `kaftap demo` replays. Real clients talk through Kaftap to the lab, and a tap on the brokers'
// side keeps each frame as its sender wrote it. The recording holds the lab's made-up credentials.
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { framesOf } from '../../main/demo/frames.ts';
import type { Script } from '../../main/demo/script.ts';
import { parseAddress } from '../../shared/address.ts';
import { type ClientName, runClient } from './clients/clients.ts';
import type { ClientJob } from './clients/job.ts';
import { startProxy } from './kaftap-cli.ts';
import { attachLab, uniqueName } from './lab.ts';
import { unsecuredToken } from './users.ts';

const ORDERS = [
  { id: 1041, item: 'desk lamp', quantity: 1, total: 39.9 },
  { id: 1042, item: 'notebook', quantity: 12, total: 42 },
  { id: 1043, item: 'monitor arm', quantity: 2, total: 158 },
];

const lab = attachLab();
const { alice, bob, guest } = lab.users;
const script: Script = { caps: ['Fetch=..12'], connections: [], steps: [] };
let lastStep = performance.now();

function link(client: Socket, address: string, advertised: string | null): void {
  const broker = connect(parseAddress(address, 'target'));
  let connection: number | undefined;
  let closed = false;
  const keep = (from: string, hex: string | null): void => {
    if (closed) return;
    closed = hex === null;
    connection ??= script.connections.push(advertised) - 1;
    script.steps.push({ pauseMs: Math.round(performance.now() - lastStep), connection, from, hex });
    lastStep = performance.now();
  };
  const pass = async (from: string, source: Socket, sink: Socket): Promise<void> => {
    try {
      for await (const frame of framesOf(source)) {
        keep(from, frame.toString('hex'));
        sink.write(frame);
      }
    } finally {
      keep(from, null);
      sink.end();
    }
  };
  void Promise.allSettled([pass('client', client, broker), pass('broker', broker, client)]);
}

async function tap(address: string, advertised: string | null): Promise<string> {
  const server = createServer((client) => link(client, address, advertised)).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const bound = server.address();
  return typeof bound === 'string' ? bound : `127.0.0.1:${bound?.port}`;
}

const routes: string[] = [];
for (const route of lab.routes('sasl')) {
  const [advertised = '', address = ''] = route.split('=');
  routes.push('--route', `${advertised}=${await tap(address, advertised)}`);
}
const topic = await lab.createTopic('orders', { partitions: 2 });
const proxy = await startProxy(await tap(lab.address('sasl'), null), [
  ...routes,
  '--cap',
  script.caps.join(),
]);

async function run(client: ClientName, succeeds: boolean, job: Omit<ClientJob, 'bootstrap'>): Promise<void> {
  const result = await runClient(client, { bootstrap: proxy.address, ...job });
  if (result.ok !== succeeds) throw new Error(`${job.clientId} did not do as planned: ${result.error}`);
}

const pickingGroup = uniqueName('picking');

/** Resolves once it has its partitions. */
async function startPicker(clientId: string): Promise<kafkajs.Consumer> {
  const consumer = new kafkajs.Kafka({
    clientId,
    brokers: [proxy.address],
    sasl: { mechanism: 'plain', ...alice },
    connectionTimeout: 10_000,
    logLevel: kafkajs.logLevel.NOTHING,
  }).consumer({ groupId: pickingGroup, heartbeatInterval: 1000, maxWaitTimeInMs: 2000 });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({ eachMessage: async () => {} });
  return consumer;
}

/** A group grows and shrinks. Java shares no assignor with KafkaJS, so it cannot join. */
async function runPickers(): Promise<void> {
  const first = await startPicker('picker-1');
  const second = await startPicker('picker-2');
  await run('java', false, {
    clientId: 'picker-java',
    login: { mechanism: 'PLAIN', ...alice },
    action: { kind: 'consume', topic, group: pickingGroup, count: 1 },
  });
  const rejoined = new Promise((resolve) => first.on(first.events.GROUP_JOIN, resolve));
  await second.disconnect();
  await rejoined;
  await sleep(1000);
  await first.disconnect();
}

try {
  const producer = new kafkajs.Kafka({
    clientId: 'checkout',
    brokers: [proxy.address],
    sasl: { mechanism: 'plain', ...alice },
    connectionTimeout: 10_000,
  }).producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  await producer.connect();
  const messages = ORDERS.map((order) => ({
    key: `order-${order.id}`,
    value: JSON.stringify(order),
    headers: { source: 'web-shop' },
  }));
  await producer.send({ topic, messages, compression: kafkajs.CompressionTypes.GZIP });
  await producer.disconnect();

  await run('java', true, {
    clientId: 'shipping',
    login: { mechanism: 'SCRAM-SHA-512', ...alice },
    action: { kind: 'consume', topic, group: uniqueName('shipping'), count: ORDERS.length },
  });
  await runPickers();
  // The guest may see no topic, so that the rest of the lab stays out of the recording.
  await run('kafka-python-2.0.2', true, {
    clientId: 'legacy-monitor',
    login: { mechanism: 'SCRAM-SHA-512', ...guest },
    action: { kind: 'metadata' },
    settings: { api_version: [2, 0, 0] },
  });
  await run('java', false, {
    clientId: 'analytics',
    login: { mechanism: 'OAUTHBEARER', token: unsecuredToken({ exp: Math.floor(Date.now() / 1000) - 600 }) },
    action: { kind: 'metadata' },
  });
  await run('kafka-python-2.0.2', false, {
    clientId: 'billing',
    login: { mechanism: 'SCRAM-SHA-512', ...bob, password: 'last-years-password' },
    action: { kind: 'metadata' },
    timeoutMs: 2000,
  });
} finally {
  await proxy.dispose();
}
await writeFile(
  new URL('../../main/demo/recording.json', import.meta.url),
  `${JSON.stringify(script, null, 2)}\n`,
);
console.log(`Recorded ${script.steps.length} steps on ${script.connections.length} connections`);
