import { compileJava, KAFKA_VERSION, QUICK_JVM } from '../java.ts';
import { run } from '../processes.ts';

export const SAMPLES_FILE = new URL('../../../fixtures/message-samples.jsonl.gz', import.meta.url);
export const RECORD_SAMPLES_FILE = new URL('../../../fixtures/record-samples.jsonl.gz', import.meta.url);

/** The last release with the APIs and versions that Kafka 4.0 removed. */
const OLD_KAFKA_VERSION = '3.9.2';

/** Version 0 of the share APIs was early access, and changed between 3.9 and 4.0. */
const EARLY_ACCESS = ['76 v0', '77 v0', '78 v0', '79 v0'];

async function samplesOf(release: string): Promise<string[]> {
  const classPath = await compileJava(new URL('MessageSamples.java', import.meta.url), release);
  return (await run('java', [...QUICK_JVM, '-cp', classPath, 'MessageSamples'])).trimEnd().split('\n');
}

function versionOf(line: string): string {
  const { apiKey, version } = JSON.parse(line);
  return `${apiKey} v${version}`;
}

/** Has Kafka's own classes write every message, as JSON lines. */
export async function generateSamples(): Promise<string> {
  const [current, old] = await Promise.all([samplesOf(KAFKA_VERSION), samplesOf(OLD_KAFKA_VERSION)]);
  const skipped = new Set([...current.map(versionOf), ...EARLY_ACCESS]);
  return [...current, ...old.filter((line) => !skipped.has(versionOf(line)))].join('\n');
}

/** Has Kafka's own classes write records in every format and codec, as JSON lines. */
export async function generateRecordSamples(): Promise<string> {
  const classPath = await compileJava(new URL('RecordSamples.java', import.meta.url));
  return (await run('java', [...QUICK_JVM, '-cp', classPath, 'RecordSamples'])).trimEnd();
}
