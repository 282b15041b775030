import { readFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cachedDirectory } from './cache.ts';
import { run } from './processes.ts';

export const KAFKA_VERSION = '4.4.0';

const POM = fileURLToPath(new URL('pom.xml', import.meta.url));

/** These favour a quick start and a small footprint over peak speed. */
export const QUICK_JVM = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData', '-Xms32m'];

/** The class path of Kafka's broker, clients and tools, fetched from Maven Central on first use. */
export async function kafkaClassPath(version: string = KAFKA_VERSION): Promise<string> {
  const directory = await cachedDirectory(`kafka-${version}`, readFileSync(POM, 'utf8'), (draft) =>
    run('mvn', [
      ...['--batch-mode', '--quiet', '--file', POM, 'dependency:copy-dependencies'],
      ...[`-Dkafka.version=${version}`, `-DoutputDirectory=${draft}`],
    ]),
  );
  return join(directory, '*');
}

/** Compiles one source file against Kafka, and returns the class path that runs it. */
export async function compileJava(source: URL, version: string = KAFKA_VERSION): Promise<string> {
  const file = fileURLToPath(source);
  const kafka = await kafkaClassPath(version);
  const classes = await cachedDirectory(
    basename(file, '.java'),
    kafka + readFileSync(file, 'utf8'),
    (draft) => run('javac', ['-proc:none', '-nowarn', '-cp', kafka, '-d', draft, file]),
  );
  return classes + delimiter + kafka;
}

/** The text of a Java properties file. */
export function javaProperties(settings: Record<string, string | number | boolean>): string {
  return Object.entries(settings)
    .map(([key, value]) => `${key}=${String(value).replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}\n`)
    .join('');
}
