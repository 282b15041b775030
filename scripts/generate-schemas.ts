// Rewrites shared/protocol/generated/ from the definitions in Kafka's own jars. Needs Maven and a JDK.
// Usage: npm run schemas [-- NEWEST_RELEASE]
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type ApiDefinition,
  type BlobDefinition,
  type FieldDefinition,
  parseVersions,
  type ReleaseLayouts,
  type VersionRange,
} from '../shared/protocol/definition.ts';

const NEWEST = process.argv[2] ?? '4.4.0';
/** The last release that defines what 4.0 deleted (KIP-896). */
const LEGACY = '3.9.2';
const BLOBS = ['ConsumerProtocolSubscription', 'ConsumerProtocolAssignment'];
const OUTPUT = 'shared/protocol/generated';

interface KafkaField {
  name: string;
  type: string;
  versions: string;
  nullableVersions?: string;
  tag?: number | string;
  taggedVersions?: string;
  flexibleVersions?: string;
  entityType?: string;
  mapKey?: boolean | string;
  fields?: KafkaField[];
}

interface KafkaMessage {
  apiKey?: number;
  type: string;
  name: string;
  validVersions: string;
  flexibleVersions?: string;
  latestVersionUnstable?: boolean;
  fields?: KafkaField[];
  commonStructs?: { name: string; fields: KafkaField[] }[];
}

const scratch = mkdtempSync(join(tmpdir(), 'kaftap-schemas-'));

/** Fetches an Apache Kafka artifact and its dependencies, and returns their folder. */
function fetchJars(artifact: string, version: string): string {
  const folder = join(scratch, version);
  const dependency = `<groupId>org.apache.kafka</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
  const pom = join(scratch, 'pom.xml');
  writeFileSync(
    pom,
    `<project><modelVersion>4.0.0</modelVersion>
      <groupId>kaftap</groupId><artifactId>schemas</artifactId><version>0</version>
      <dependencies><dependency>${dependency}</dependency></dependencies></project>`,
  );
  execFileSync('mvn', ['-q', '-B', '-f', pom, 'dependency:copy-dependencies', `-DoutputDirectory=${folder}`]);
  return folder;
}

function readDefinitions(jar: string): KafkaMessage[] {
  const folder = `${jar}.d`;
  mkdirSync(folder);
  execFileSync('jar', ['xf', jar, 'common/message'], { cwd: folder });
  const messages = join(folder, 'common', 'message');
  return readdirSync(messages)
    .filter((file) => file.endsWith('.json'))
    .map((file) => JSON.parse(readFileSync(join(messages, file), 'utf8').replace(/^\s*\/\/.*$/gm, '')));
}

function convertFields(fields: KafkaField[], message: KafkaMessage, range: VersionRange): FieldDefinition[] {
  const overlaps = (versions: string): boolean => {
    const { min, max } = parseVersions(versions);
    return min <= range.max && max >= range.min;
  };
  return fields
    .filter((field) => overlaps(field.versions))
    .map((field) => {
      if (field.flexibleVersions) throw new Error(`${message.name}.${field.name} overrides flexibleVersions`);
      const item = field.type.replace('[]', '');
      const members = field.fields ?? message.commonStructs?.find((struct) => struct.name === item)?.fields;
      return {
        name: field.name,
        type: members ? field.type.replace(item, 'struct') : field.type,
        versions: field.versions === '0+' ? undefined : field.versions,
        nullable: field.nullableVersions,
        tag: field.tag === undefined ? undefined : Number(field.tag),
        tagged: field.taggedVersions,
        entity: field.entityType,
        key: String(field.mapKey) === 'true' || undefined,
        fields: members && convertFields(members, message, range),
      };
    });
}

function findMessage(messages: KafkaMessage[], key: number, type: string): KafkaMessage | undefined {
  return messages.find((message) => message.apiKey === key && message.type === type);
}

function edition(
  release: string,
  messages: KafkaMessage[],
  key: number,
  range: VersionRange,
): ReleaseLayouts[] {
  const request = findMessage(messages, key, 'request');
  const response = findMessage(messages, key, 'response');
  if (!request || !response || range.max < range.min) return [];
  return [
    {
      release,
      ...range,
      flexible: request.flexibleVersions ?? 'none',
      request: convertFields(request.fields ?? [], request, range),
      response: convertFields(response.fields ?? [], response, range),
    },
  ];
}

/** The stable versions in the legacy release that the newest no longer has. */
function removedVersions(old: KafkaMessage | undefined, current: VersionRange): VersionRange {
  const { min, max } = parseVersions(old?.validVersions ?? 'none');
  const stableMax = old?.latestVersionUnstable ? max - 1 : max;
  return { min, max: current.max < current.min ? stableMax : Math.min(stableMax, current.min - 1) };
}

function convertApis(newest: KafkaMessage[], legacy: KafkaMessage[]): ApiDefinition[] {
  return newest
    .flatMap(({ apiKey: key, type, name, validVersions, latestVersionUnstable }) => {
      if (type !== 'request' || key === undefined) return [];
      const current = parseVersions(validVersions);
      const removed = removedVersions(findMessage(legacy, key, 'request'), current);
      return {
        key,
        name: name.replace(/Request$/, ''),
        unstable: latestVersionUnstable ?? false,
        editions: [...edition(LEGACY, legacy, key, removed), ...edition(NEWEST, newest, key, current)],
      };
    })
    .sort((left, right) => left.key - right.key);
}

function convertBlobs(messages: KafkaMessage[]): BlobDefinition[] {
  return messages
    .filter((message) => BLOBS.includes(message.name))
    .map((message) => {
      const range = parseVersions(message.validVersions);
      return {
        name: message.name,
        max: range.max,
        fields: convertFields(message.fields ?? [], message, range),
      };
    });
}

function askKafka(jars: string): string[][] {
  const command = ['-cp', join(jars, '*'), 'scripts/KafkaTables.java'];
  return execFileSync('java', command, { encoding: 'utf8', stdio: 'pipe' })
    .split(/\r?\n/)
    .map((line) => line.split(' '));
}

/** One item a line, so that a new Kafka release gives a readable diff. */
function writeTable(name: string, items: unknown[]): void {
  writeFileSync(join(OUTPUT, name), `[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]\n`);
}

try {
  const jars = fetchJars('kafka_2.13', NEWEST);
  const newest = readDefinitions(join(jars, `kafka-clients-${NEWEST}.jar`));
  const legacy = readDefinitions(join(fetchJars('kafka-clients', LEGACY), `kafka-clients-${LEGACY}.jar`));
  writeTable('apis.json', convertApis(newest, legacy));
  writeTable('blobs.json', convertBlobs(newest));
  const lines = askKafka(jars);
  const errors = lines
    .filter(([kind]) => kind === 'error')
    .map(([, name, code, retriable]) => ({ code: Number(code), name, retriable: retriable === 'true' }));
  writeTable('errors.json', errors);
  writeTable(
    'public-configs.json',
    lines.filter(([kind]) => kind === 'config').map(([, name]) => name),
  );
} finally {
  rmSync(scratch, { recursive: true });
}
