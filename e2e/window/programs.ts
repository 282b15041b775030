// Programs that know nothing of Kaftap, for it to run.
import { writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { kafkaJsSettings } from '../lab/clients/native-settings.ts';
import type { Lab } from '../lab/lab.ts';
import { SCRAM } from './traffic.ts';

/** Writes billing.js, which logs in over SASL_SSL and ends with 3 if that fails. `last` is its last statement. */
export async function writeBilling(
  folder: string,
  lab: Lab,
  password: string,
  { mechanism = SCRAM.mechanism, bootstrap = lab.address('saslSsl'), last = '' } = {},
): Promise<void> {
  const settings = kafkaJsSettings({
    bootstrap,
    clientId: 'billing',
    login: { ...SCRAM, mechanism, password },
    tls: { ca: lab.certificates.ca },
    action: [],
  });
  const program = `
    const { Kafka } = require(${JSON.stringify(createRequire(import.meta.url).resolve('kafkajs'))});
    const settings = ${JSON.stringify(settings)};
    const admin = new Kafka({ ...settings, logLevel: 0, connectionTimeout: 60000, retry: { retries: 0 } }).admin();
    console.log('Connecting to ' + settings.brokers);
    admin.connect()
      .then(() => admin.disconnect())
      .then(() => console.log('Logged in'), (error) => {
        console.error(error.name + ': ' + error.message);
        process.exitCode = 3;
      })
      .then(() => { ${last} });`;
  await writeFile(join(folder, 'billing.js'), program);
}

/** As Kaftap lists the programs of `writeEveryRuntime`, once their hooks have reported. */
export const HOOKED_RUNTIMES = ['(jvm)', 'idle.py (python)', 'idle.js (node)'];

/** Returns a command line that starts a JVM, Python and Node in `folder`. None of them uses Kafka. */
export async function writeEveryRuntime(folder: string): Promise<string> {
  await writeFile(join(folder, 'Idle.java'), 'class Idle { public static void main(String[] args) {} }');
  await writeFile(join(folder, 'idle.py'), 'import time; time.sleep(1)');
  await writeFile(join(folder, 'idle.js'), 'setTimeout(() => {}, 1000)');
  return 'java Idle.java & python3 idle.py & node idle.js; wait';
}
