// The shape of the tables in generated/. Version sets are written as Kafka writes them: "3+", "0-2", "4", "none".

export interface FieldDefinition {
  name: string;
  /** A primitive or `struct`, after `[]` for an array. */
  type: string;
  /** Absent means all versions. */
  versions?: string;
  nullable?: string;
  tag?: number;
  tagged?: string;
  entity?: string;
  key?: boolean;
  fields?: FieldDefinition[];
}

/** The layouts of some versions of an API, as one Kafka release defines them. */
export interface ReleaseLayouts {
  release: string;
  min: number;
  max: number;
  flexible: string;
  request: FieldDefinition[];
  response: FieldDefinition[];
}

export interface ApiDefinition {
  key: number;
  name: string;
  /** The newest version is marked `latestVersionUnstable`: brokers do not normally offer it. */
  unstable: boolean;
  editions: ReleaseLayouts[];
}

/** A versioned struct that travels inside a `bytes` field. */
export interface BlobDefinition {
  name: string;
  max: number;
  fields: FieldDefinition[];
}

export interface VersionRange {
  min: number;
  max: number;
}

const HIGHEST_VERSION = 0x7fff;

export function parseVersions(versions: string): VersionRange {
  if (versions === 'none') return { min: 0, max: -1 };
  const [first = '', last = first] = versions.split('-');
  const min = Number.parseInt(first, 10);
  return { min, max: versions.endsWith('+') ? HIGHEST_VERSION : Number.parseInt(last, 10) };
}

export function includesVersion(versions: string, version: number): boolean {
  const { min, max } = parseVersions(versions);
  return version >= min && version <= max;
}
