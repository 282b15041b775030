// Kafka's wire protocol, driven by the tables in `generated/`. A *definition* describes every version of an API, as
// Kafka's JSON does. This file compiles it into a *layout*: the fields of one version in one direction. With a
// layout, `reader.ts` decodes a frame into *structs*, `writer.ts` encodes them, and `scan.ts` finds errors and
// topics without decoding. A *span* is the byte range of one decoded value. A *blob* is a struct inside a `bytes`
// field.
import { API } from './api-keys.ts';
import {
  type ApiDefinition,
  type BlobDefinition,
  type FieldDefinition,
  includesVersion,
  type VersionRange,
} from './definition.ts';
import apis from './generated/apis.json' with { type: 'json' };
import blobs from './generated/blobs.json' with { type: 'json' };
import { type Direction, type Field, type Layout, PRIMITIVES, type StructLayout } from './layout.ts';

export interface ApiInfo extends VersionRange {
  key: number;
  name: string;
  /** `max` is not normally offered by brokers. */
  unstable: boolean;
  /** The lowest version that the newest Kafka accepts; null when it has dropped the API. */
  currentMin: number | null;
}

const DEFINITIONS: readonly ApiDefinition[] = apis;
const BLOBS: readonly BlobDefinition[] = blobs;
const NEWEST_RELEASE = DEFINITIONS.at(-1)?.editions.at(-1)?.release;

const INFO: ApiInfo[] = [];
for (const { key, name, unstable, editions } of DEFINITIONS) {
  INFO[key] = {
    key,
    name,
    unstable,
    min: editions[0]?.min ?? 0,
    max: editions.at(-1)?.max ?? -1,
    currentMin: editions.find((edition) => edition.release === NEWEST_RELEASE)?.min ?? null,
  };
}

export function listApis(): ApiInfo[] {
  return INFO.filter(Boolean);
}

export function findApi(key: number): ApiInfo | undefined {
  return key < 0 ? undefined : INFO[key];
}

/** Finds an API by its key or by its name, in any letter case and with or without underscores. */
export function findApiNamed(name: string): ApiInfo | undefined {
  if (/^\d+$/.test(name)) return findApi(Number(name));
  const wanted = name.replace(/[_-]/g, '').toLowerCase();
  return listApis().find((api) => api.name.toLowerCase() === wanted);
}

export function apiName(key: number): string {
  return findApi(key)?.name ?? (key < 0 ? 'Unknown' : `Api${key}`);
}

function compileField(definition: FieldDefinition, version: number, flexible: boolean): Field {
  const { name, fields, nullable = 'none', tagged = 'none' } = definition;
  const item = definition.type.replace('[]', '');
  const type = fields ? 'struct' : PRIMITIVES.find((primitive) => primitive === item);
  if (!type) throw new Error(`Field ${name} has the unknown type ${item}`);
  return {
    name,
    type,
    array: item !== definition.type,
    nullable: includesVersion(nullable, version),
    compact: flexible,
    tag: includesVersion(tagged, version) ? (definition.tag ?? -1) : -1,
    entity: definition.entity,
    key: definition.key ?? false,
    errorCode: type === 'int16' && name.endsWith('ErrorCode'),
    struct: fields && compileStruct(fields, version, flexible),
  };
}

function compileStruct(definitions: FieldDefinition[], version: number, flexible: boolean): StructLayout {
  const fields = definitions
    .filter((definition) => includesVersion(definition.versions ?? '0+', version))
    .map((definition) => compileField(definition, version, flexible));
  return {
    fields: fields.filter((field) => field.tag < 0),
    tagged: fields.filter((field) => field.tag >= 0),
    flexible,
  };
}

const REQUEST_HEADER: FieldDefinition[] = [
  { name: 'RequestApiKey', type: 'int16' },
  { name: 'RequestApiVersion', type: 'int16' },
  { name: 'CorrelationId', type: 'int32' },
  { name: 'ClientId', type: 'string', versions: '1+', nullable: '1+' },
];
const RESPONSE_HEADER: FieldDefinition[] = [{ name: 'CorrelationId', type: 'int32' }];

function compileHeader(key: number, version: number, direction: Direction, flexible: boolean): StructLayout {
  // ClientId keeps its int16 length even before a tagged-field section, so no header field is compact.
  if (direction === 'request') {
    const headerVersion = key === API.ControlledShutdown && version === 0 ? 0 : 1;
    return { ...compileStruct(REQUEST_HEADER, headerVersion, false), flexible };
  }
  // A client must be able to read an ApiVersions response before it knows any version (KIP-511).
  return { ...compileStruct(RESPONSE_HEADER, 0, false), flexible: flexible && key !== API.ApiVersions };
}

function compileLayout(key: number, version: number, direction: Direction): Layout | null {
  const editions = DEFINITIONS.find((definition) => definition.key === key)?.editions;
  const edition = editions?.find(({ min, max }) => version >= min && version <= max);
  if (!edition) return null;
  const flexible = includesVersion(edition.flexible, version);
  return {
    apiKey: key,
    api: apiName(key),
    version,
    direction,
    header: compileHeader(key, version, direction, flexible),
    body: compileStruct(edition[direction], version, flexible),
  };
}

const VERSIONS = 1 + Math.max(...listApis().map(({ max }) => max));
/** One flat table, as each frame looks here. */
const compiled = new Array<Layout | null | undefined>(INFO.length * VERSIONS * 2).fill(undefined);

export function findLayout(apiKey: number, version: number, direction: Direction): Layout | undefined {
  if (!(apiKey >= 0 && apiKey < INFO.length && version >= 0 && version < VERSIONS)) return undefined;
  const slot = (apiKey * VERSIONS + version) * 2 + (direction === 'request' ? 0 : 1);
  if (compiled[slot] === undefined) compiled[slot] = compileLayout(apiKey, version, direction);
  return compiled[slot] ?? undefined;
}

const NO_FIELDS: StructLayout = { fields: [], tagged: [], flexible: false };

/** A bare SASL token, presented as SaslAuthenticate v0 with neither header nor length of its own. */
export function rawTokenLayout(direction: Direction): Layout {
  return {
    apiKey: API.SaslAuthenticate,
    api: apiName(API.SaslAuthenticate),
    version: 0,
    direction,
    header: NO_FIELDS,
    body: NO_FIELDS,
  };
}

/** For an API or version that we do not know: as much of the header as all versions share. */
export function headerOnlyLayout(apiKey: number, version: number, direction: Direction): Layout {
  const header = compileHeader(apiKey, 1, direction, false);
  return { apiKey, api: apiName(apiKey), version, direction, header, body: NO_FIELDS };
}

/** The layout of a consumer-protocol blob after its version. Newer versions only add fields at the end. */
export function findBlobLayout(name: string, version: number): StructLayout | undefined {
  const blob = BLOBS.find((definition) => definition.name === name);
  return blob && version >= 0 ? compileStruct(blob.fields, Math.min(version, blob.max), false) : undefined;
}
