// KafkaJS, held to one broker at a time. Its producer and consumer retry, and log in again after a refusal,
// so a check drives the Broker class beneath them.
import { connect, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import kafkajs, { type Broker, type Cluster } from 'kafkajs';
import type { Address } from '../../shared/address.ts';
import type { Sasl } from './sasl.ts';

/** KafkaJS's default of 10 seconds would renew a shorter session before every request, which brokers refuse. */
const RENEW_BEFORE_MS = 1000;
/** The check's own deadline comes first. */
const NEVER_MS = 2 ** 29;

/** Methods that KafkaJS's types leave out. */
interface FullBroker extends Broker {
  listOffsets(request: {
    topics: { topic: string; partitions: { partition: number; timestamp: number }[] }[];
  }): Promise<{ responses: { partitions: { offset: string }[] }[] }>;
  findGroupCoordinator(request: { groupId: string }): Promise<unknown>;
}

/** The part of a KafkaJS connection that holds requests back while the broker throttles. */
interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests(): void;
}

/** With nothing held back, KafkaJS sets a timer for a time long past, over and over. Newer Nodes warn of that. */
function stopIdleTimer(queue: RequestQueue): void {
  const schedule = queue.scheduleCheckPendingRequests.bind(queue);
  queue.scheduleCheckPendingRequests = () => {
    if (queue.pending.length > 0) schedule();
  };
}

interface SessionOptions {
  /** One of Kaftap's own listeners. */
  address: Address;
  listenTls: boolean;
  clientId: string;
  sasl: Sasl | undefined;
}

export class Session {
  /** By these, the capture tells which connections are this session's. */
  readonly localPorts: number[] = [];

  private readonly options: SessionOptions;
  private readonly sockets: Socket[] = [];
  private readonly broker: Promise<FullBroker>;
  private lose: (error: Error) => void = () => {};
  /** KafkaJS waits for ever when a socket is reset during a raw login. */
  private readonly lost = new Promise<never>((_, reject) => {
    this.lose = reject;
  });
  private over = false;

  constructor(options: SessionOptions) {
    this.options = options;
    this.lost.catch(() => {});
    this.broker = this.newBroker();
  }

  /** Connects and logs in, or renews the login, where that is due. */
  async use<Result>(work: (broker: FullBroker) => Promise<Result>): Promise<Result> {
    const broker = await this.broker;
    return Promise.race([this.lost, broker.connect().then(() => work(broker))]);
  }

  async close(): Promise<void> {
    this.over = true;
    // The error makes KafkaJS give up what it still waits for. The broker sees an ordinary close.
    for (const socket of this.sockets) socket.destroy(new Error('The check is over'));
    await (await this.broker).disconnect();
  }

  private async newBroker(): Promise<FullBroker> {
    const { clientId, sasl } = this.options;
    let cluster: Cluster | undefined;
    new kafkajs.Kafka({
      clientId,
      sasl,
      // Never dialled: the socket factory knows the address.
      brokers: ['kaftap:1'],
      socketFactory: ({ onConnect }) => this.dial(onConnect),
      logLevel: kafkajs.logLevel.NOTHING,
      logCreator: () => () => {},
      connectionTimeout: NEVER_MS,
      enforceRequestTimeout: false,
      reauthenticationThreshold: RENEW_BEFORE_MS,
    }).consumer({
      // No group is joined. An assigner is just the way to KafkaJS's cluster object.
      groupId: clientId,
      allowAutoTopicCreation: false,
      partitionAssigners: [
        (given) => {
          cluster = given.cluster;
          return kafkajs.PartitionAssigners.roundRobin(given);
        },
      ],
    });
    const pool = Reflect.get(cluster ?? {}, 'brokerPool');
    await pool.createSeedBroker();
    for (const { requestQueue } of pool.seedBroker.connectionPool.pool) stopIdleTimer(requestQueue);
    return pool.seedBroker;
  }

  private dial(onConnect: () => void): Socket {
    if (this.over) throw new Error('The connection was closed');
    const { address, listenTls } = this.options;
    // The peer is this very program, so its certificate proves nothing.
    const socket = listenTls
      ? connectTls({ ...address, rejectUnauthorized: false }, onConnect)
      : connect(address, onConnect);
    socket.once('connect', () => this.localPorts.push(socket.localPort ?? 0));
    socket.once('close', () => {
      this.over = true;
      this.lose(new Error('The connection was closed'));
    });
    this.sockets.push(socket);
    return socket;
  }
}
