import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brokerSettings, SCRAM_ARGUMENTS } from './broker-settings.ts';
import { labCertificates } from './certificates.ts';
import type { Broker, BrokerListener, LabDescription } from './description.ts';
import { javaProperties, KAFKA_VERSION, kafkaClassPath, QUICK_JVM } from './java.ts';
import { startKdc } from './kerberos.ts';
import { Lab } from './lab.ts';
import { LISTENER_NAMES, LISTENERS, type Listener } from './listeners.ts';
import { startOAuthServer } from './oauth-server.ts';
import { freePort, LOOPBACK } from './ports.ts';
import { type RunningProcess, run, startProcess } from './processes.ts';

export interface RunningLab {
  lab: Lab;
  /** The value for `KAFTAP_LAB`. */
  descriptionFile: string;
  /** Kills every broker at once, as a crash would, and starts them again on their data. */
  crashAndRestart(): Promise<void>;
  stop(): Promise<void>;
}

const START_TIMEOUT_MS = 180_000;

/** Starts Apache Kafka, a KDC and an OAuth server. None of them outlives this process. */
export async function startLab(brokerCount: 1 | 3): Promise<RunningLab> {
  const cleanUps: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  };
  try {
    const [classPath, certificates] = await Promise.all([kafkaClassPath(), labCertificates()]);
    const directory = await mkdtemp(join(tmpdir(), 'kaftap-lab-'));
    cleanUps.push(() => rm(directory, { recursive: true, force: true }));
    const { kdc, kerberos } = await startKdc(directory);
    cleanUps.push(() => kdc.stop());
    const { server, oauth } = await startOAuthServer();
    cleanUps.push(() => server.stop());
    const description: LabDescription = {
      kafkaVersion: KAFKA_VERSION,
      // Hexadecimal, so that it never starts with a dash.
      clusterId: `${randomBytes(11).toString('hex').slice(1)}A`,
      directory,
      brokers: await Promise.all([1, 2, 3].slice(0, brokerCount).map(planBroker)),
      controller: `${LOOPBACK}:${await freePort()}`,
      certificates,
      kerberos,
      oauth,
      controlSocket: join(directory, 'control'),
    };

    const brokers = new BrokerProcesses(description, classPath);
    cleanUps.push(() => brokers.kill());
    await Promise.all(description.brokers.map((broker) => brokers.format(broker)));
    await brokers.startAll();

    const control = createServer((request, response) => {
      const [, action, id] = request.url?.split('/') ?? [];
      (action === 'stop' ? brokers.stop(Number(id)) : brokers.start(Number(id))).then(
        () => response.end(),
        (error) => response.writeHead(500).end(String(error)),
      );
    });
    await once(control.listen(description.controlSocket), 'listening');
    cleanUps.push(() => control.close());

    const lab = new Lab(description);
    await lab.waitUntilReady();
    const descriptionFile = join(directory, 'lab.json');
    await writeFile(descriptionFile, JSON.stringify(description, null, 2));
    return {
      lab,
      descriptionFile,
      crashAndRestart: () => brokers.kill().then(() => brokers.startAll()),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function planBroker(id: number): Promise<Broker> {
  const listeners: BrokerListener[] = [];
  for (const name of LISTENER_NAMES) {
    const { advertises }: Listener = LISTENERS[name];
    const address = `${advertises === 'localhost' ? 'localhost' : LOOPBACK}:${await freePort()}`;
    const advertised = advertises === 'closed-port' ? `${LOOPBACK}:${await freePort()}` : address;
    listeners.push({ name, address, advertised });
  }
  return { id, listeners };
}

class BrokerProcesses {
  readonly #running = new Map<number, RunningProcess>();
  readonly #lab: LabDescription;
  readonly #jvm: string[];

  constructor(lab: LabDescription, classPath: string) {
    this.#lab = lab;
    this.#jvm = [
      ...[...QUICK_JVM, '-Xmx768m', '-cp', classPath],
      `-Djava.security.krb5.conf=${lab.kerberos.configFile}`,
      `-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=${lab.oauth.jwksEndpoint}`,
      '-Dorg.slf4j.simpleLogger.showDateTime=true',
      '-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS',
    ];
  }

  async format(broker: Broker): Promise<void> {
    const file = this.#file(broker.id, 'properties');
    await writeFile(file, javaProperties(brokerSettings(this.#lab, broker)));
    const args = ['format', '--config', file, '--cluster-id', this.#lab.clusterId, ...SCRAM_ARGUMENTS];
    await run('java', [...this.#jvm, 'kafka.tools.StorageTool', ...args]);
  }

  async start(id: number): Promise<void> {
    if (this.#running.has(id)) return;
    const broker = startProcess('java', [...this.#jvm, 'kafka.Kafka', this.#file(id, 'properties')], {
      logFile: this.#file(id, 'log'),
    });
    this.#running.set(id, broker);
    const timer = setTimeout(() => broker.stop(), START_TIMEOUT_MS);
    await broker.waitFor(/Kafka Server started/).finally(() => clearTimeout(timer));
  }

  async startAll(): Promise<void> {
    await Promise.all(this.#lab.brokers.map(({ id }) => this.start(id)));
  }

  /** A controlled shutdown, which hands the broker's partitions over first. */
  async stop(id: number): Promise<void> {
    await this.#running.get(id)?.stop('SIGTERM');
    this.#running.delete(id);
  }

  async kill(): Promise<void> {
    await Promise.all([...this.#running.values()].map((broker) => broker.stop()));
    this.#running.clear();
  }

  #file(id: number, ending: string): string {
    return join(this.#lab.directory, `broker-${id}.${ending}`);
  }
}
