import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type Admin } from 'kafkajs';
import type { Certificates } from './certificates.ts';
import type { BrokerListener, LabDescription } from './description.ts';
import { kafkaClassPath, QUICK_JVM } from './java.ts';
import type { ListenerName } from './listeners.ts';
import { OAUTH_CLIENTS, type OAuthClient } from './oauth-server.ts';
import { type ProcessOptions, type ProcessResult, startProcess } from './processes.ts';
import { USERS } from './users.ts';

const SETTLE_TIMEOUT_MS = 60_000;

/** The lab that `KAFTAP_LAB` names. A suite's global set-up sets that variable. */
export function attachLab(file: string | undefined = process.env.KAFTAP_LAB): Lab {
  if (!file) throw new Error('KAFTAP_LAB is not set: use e2e/lab/global-setup.ts, or start `npm run lab`');
  return new Lab(JSON.parse(readFileSync(file, 'utf8')));
}

/** A name for a topic, group or user that no other test of a shared lab has. */
export function uniqueName(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

/** A running cluster, as tests use it. Its own requests go straight to the plaintext listener. */
export class Lab {
  readonly description: LabDescription;
  readonly certificates: Certificates;
  readonly users = USERS;
  readonly oauthClients = OAUTH_CLIENTS;

  constructor(description: LabDescription) {
    this.description = description;
    this.certificates = description.certificates;
  }

  /** HOST:PORT of a listener. */
  address(listener: ListenerName, brokerId = 1): string {
    const found = this.#listeners(listener)[brokerId - 1];
    if (!found) throw new Error(`The lab has no listener ${listener} on broker ${brokerId}`);
    return found.address;
  }

  /** HOST:PORT of a listener on each broker. */
  addresses(listener: ListenerName): string[] {
    return this.#listeners(listener).map(({ address }) => address);
  }

  /** ADVERTISED=REACHABLE for each broker, as `--route` takes it. */
  routes(listener: ListenerName): string[] {
    return this.#listeners(listener).map(({ address, advertised }) => `${advertised}=${address}`);
  }

  /** Creates a topic with a unique name and returns that name once every leader serves it. */
  async createTopic(prefix = 'topic', { partitions = 1, replicas = 1 } = {}): Promise<string> {
    const topic = uniqueName(prefix);
    await this.withAdmin(async (admin) => {
      // KafkaJS's own wait gives up on the errors that KRaft gives for a brand-new topic.
      const topics = [{ topic, numPartitions: partitions, replicationFactor: replicas }];
      await admin.createTopics({ topics, waitForLeaders: false, timeout: SETTLE_TIMEOUT_MS });
    });
    for (const address of this.addresses('plaintext')) {
      await this.withAdmin(
        (admin) => settle(`leaders of ${topic}`, () => admin.fetchTopicOffsets(topic)),
        address,
      );
    }
    return topic;
  }

  /** The id of the broker that leads a partition. */
  leader(topic: string, partition = 0): Promise<number> {
    return this.withAdmin((admin) => leaderOf(admin, topic, partition));
  }

  /** Moves a partition to one broker, by default the one after its leader, and returns that broker's id. */
  moveLeader(topic: string, partition = 0, to?: number): Promise<number> {
    return this.withAdmin(async (admin) => {
      const target = to ?? ((await leaderOf(admin, topic, partition)) % this.description.brokers.length) + 1;
      const partitionAssignment = [{ partition, replicas: [target] }];
      await admin.alterPartitionReassignments({ topics: [{ topic, partitionAssignment }] });
      await settle(`the move of ${topic}`, async () => (await leaderOf(admin, topic, partition)) === target);
      return target;
    });
  }

  /** Broker 1 is the controller and stays up. Others may share the lab: start the broker again soon. */
  stopBroker(id: 2 | 3): Promise<void> {
    return this.#control(`/stop/${id}`);
  }

  startBroker(id: 2 | 3): Promise<void> {
    return this.#control(`/start/${id}`);
  }

  /** Runs a Java class, such as `org.apache.kafka.tools.TopicCommand`, with Kafka on the class path. */
  async runTool(className: string, args: string[], options: ProcessOptions = {}): Promise<ProcessResult> {
    const jvm = [
      ...[...QUICK_JVM, '-cp', await kafkaClassPath(), '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn'],
      `-Djava.security.krb5.conf=${this.description.kerberos.configFile}`,
    ];
    return startProcess('java', [...jvm, className, ...args], { timeoutMs: 90_000, ...options }).ended;
  }

  /** A JWT for the `oidc` listener, by the client-credentials grant. */
  async signedToken({ id, secret }: OAuthClient = OAUTH_CLIENTS.service): Promise<string> {
    const response = await fetch(this.description.oauth.tokenEndpoint, {
      method: 'POST',
      body: new URLSearchParams({ grant_type: 'client_credentials', client_id: id, client_secret: secret }),
    });
    if (!response.ok)
      throw new Error(`The OAuth server answered ${response.status}: ${await response.text()}`);
    return (await response.json()).access_token;
  }

  /** Lends a KafkaJS admin client with a super user's rights. */
  async withAdmin<T>(use: (admin: Admin) => Promise<T>, address = this.address('plaintext')): Promise<T> {
    const admin = new kafkajs.Kafka({
      clientId: 'lab',
      brokers: [address],
      logLevel: kafkajs.logLevel.NOTHING,
      connectionTimeout: 10_000,
      retry: { initialRetryTime: 50 },
    }).admin();
    try {
      await admin.connect();
      return await use(admin);
    } finally {
      await admin.disconnect();
    }
  }

  /** The first group lookup creates the offsets topic; no test should meet that delay or its errors. */
  async waitUntilReady(): Promise<void> {
    await this.withAdmin(async (admin) => {
      const expected = this.description.brokers.length;
      await settle('all brokers', async () => (await admin.describeCluster()).brokers.length === expected);
      await settle('the group coordinators', () => admin.describeGroups(['a', 'b', 'c']));
    });
  }

  #listeners(listener: ListenerName): BrokerListener[] {
    return this.description.brokers.flatMap(({ listeners }) =>
      listeners.filter(({ name }) => name === listener),
    );
  }

  async #control(path: string): Promise<void> {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      get({ socketPath: this.description.controlSocket, path, agent: false }, resolve).on('error', reject);
    });
    const body = await text(response);
    if (response.statusCode !== 200) throw new Error(body);
  }
}

async function leaderOf(admin: Admin, topic: string, partition: number): Promise<number> {
  const { topics } = await admin.fetchTopicMetadata({ topics: [topic] });
  return topics[0]?.partitions.find(({ partitionId }) => partitionId === partition)?.leader ?? -1;
}

/** Retries until `attempt` neither throws nor returns false. */
async function settle(what: string, attempt: () => Promise<unknown>): Promise<void> {
  const deadline = Date.now() + SETTLE_TIMEOUT_MS;
  let cause: unknown;
  while (Date.now() < deadline) {
    try {
      if (await attempt()) return;
    } catch (error) {
      cause = error;
    }
    await sleep(100);
  }
  throw new Error(`Gave up waiting for ${what}`, { cause });
}
