// Java programs and JDKs for the tests of the JVM hook. Each is fetched or built on first use, then cached.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cachedDirectory } from '../cache.ts';
import { kafkaClassPath } from '../java.ts';
import { run } from '../processes.ts';

const MAVEN = ['--batch-mode', '--quiet'];

function here(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** The `java` of a JDK from conda-forge. */
export async function javaOfVersion(version: 8 | 25): Promise<string> {
  const directory = await cachedDirectory(`jdk-${version}`, 'conda-forge', (draft) =>
    run('micromamba', ['create', '-qy', '-p', join(draft, 'jdk'), '-c', 'conda-forge', `openjdk=${version}`]),
  );
  return join(directory, 'jdk/bin/java');
}

/** A folder with these Maven artifacts alone, without what they depend on. */
function jars(name: string, artifacts: string[]): Promise<string> {
  return cachedDirectory(name, artifacts.join(), async (draft) => {
    for (const artifact of artifacts)
      await run('mvn', [...MAVEN, 'dependency:copy', `-Dartifact=${artifact}`, `-DoutputDirectory=${draft}`]);
  });
}

/** The class path of Billing.java, with the lab's client or with the last that runs on Java 8. */
export async function billingClassPath(client: 'current' | '3.9' = 'current'): Promise<string> {
  const old = await jars('kafka-clients-3.9', [
    'org.apache.kafka:kafka-clients:3.9.2',
    'org.slf4j:slf4j-api:1.7.36',
    'org.slf4j:slf4j-nop:1.7.36',
  ]);
  const source = here('Billing.java');
  const classes = await cachedDirectory('Billing', readFileSync(source, 'utf8'), (draft) =>
    run('javac', ['--release', '8', '-nowarn', '-cp', join(old, '*'), '-d', draft, source]),
  );
  return classes + delimiter + (client === '3.9' ? join(old, '*') : await kafkaClassPath());
}

async function packagedJar(project: string, source: string): Promise<string> {
  const pom = here(`${project}/pom.xml`);
  const recipe = readFileSync(pom, 'utf8') + readFileSync(here(source), 'utf8');
  const directory = await cachedDirectory(project, recipe, (draft) => {
    mkdirSync(join(draft, 'src/main/java'), { recursive: true });
    copyFileSync(pom, join(draft, 'pom.xml'));
    copyFileSync(here(source), join(draft, 'src/main/java', basename(source)));
    return run('mvn', [...MAVEN, '-Dmaven.test.skip', 'package'], { cwd: draft });
  });
  return join(directory, 'target/billing.jar');
}

/** Strimzi's OAuth login handler. It takes Jackson from Kafka's class path. */
export async function strimziClassPath(): Promise<string> {
  const folder = await jars('strimzi-oauth', [
    'io.strimzi:kafka-oauth-client:0.18.1',
    'io.strimzi:kafka-oauth-common:0.18.1',
    'com.nimbusds:nimbus-jose-jwt:10.0.2',
    'com.jayway.jsonpath:json-path:2.9.0',
  ]);
  return join(folder, '*');
}

export function shadedJar(): Promise<string> {
  return packagedJar('shaded', 'Billing.java');
}

export function springBootJar(): Promise<string> {
  return packagedJar('spring-boot', 'spring-boot/Application.java');
}

/** A `plugin.path` for Kafka Connect that holds InvoiceConnector.java. */
export async function connectPlugins(): Promise<string> {
  const [source, kafka] = [here('InvoiceConnector.java'), await kafkaClassPath()];
  return cachedDirectory('connect-plugins', kafka + readFileSync(source, 'utf8'), (draft) => {
    const services = join(draft, 'invoices/META-INF/services');
    mkdirSync(services, { recursive: true });
    writeFileSync(join(services, 'org.apache.kafka.connect.source.SourceConnector'), 'InvoiceConnector\n');
    return run('javac', ['-proc:none', '-nowarn', '-cp', kafka, '-d', join(draft, 'invoices'), source]);
  });
}
