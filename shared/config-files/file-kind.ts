// What the module for a kind of file is given, and what it yields. A *kind* is a framework or a container's
// environment, which stands between the file and its Kafka clients. Its module only finds each client's ordinary
// Java or librdkafka settings; `shared/client-config` judges them.
import { fromUtf8 } from '../bytes.ts';
import { type ConfigEnvironment, Problems, type Setting } from '../client-config/settings.ts';

export const FILE_KINDS = ['spring', 'quarkus', 'connect', 'env', 'compose', 'kubernetes'] as const;
export type FileKindName = (typeof FILE_KINDS)[number];

export interface ConfigFile {
  name: string;
  /** Without a byte-order mark. */
  bytes: Uint8Array;
  /** As UTF-8, with `\n` for every line end. */
  text: string;
  byteOrderMark: boolean;
}

export interface Surroundings extends ConfigEnvironment {
  /** A file in the imported one's folder. */
  beside(path: string): Uint8Array | undefined;
  /** The names of the variables that are set. */
  variableNames?(): string[];
}

export type ClientRole = 'producer' | 'consumer';

export interface DescribedClient {
  /** What `--section` calls it. */
  name: string;
  role?: ClientRole;
  /** The framework can make such a client, but the file gives no sign that the application does. */
  optional?: boolean;
  format?: 'librdkafka';
  /** Of two with one key, the later wins. */
  settings: Setting[];
  /** How the file would spell a Kafka setting that it lacks. */
  spell(key: string): string;
  /** Mistakes that concern this client alone. */
  problems?: Problems;
  /** The framework opens the stores, so Kafka's rules for their types and passwords do not apply. */
  opensStores?: boolean;
  /** A container has variables and files of its own. */
  around?: ConfigEnvironment;
}

export interface FileKind {
  /** Fits after "by the rules of". */
  label: string;
  recognizes(file: ConfigFile): boolean;
  clients(file: ConfigFile, reading: Reading): DescribedClient[];
}

/** What the user chose for one reading of a file, and what was learnt that holds for all of its clients. */
export class Reading {
  readonly around: Surroundings;
  readonly profile: string | undefined;
  readonly hasJaasFile: boolean;
  readonly problems = new Problems();
  readonly notes = new Set<string>();
  /** The profiles that the file has settings for. */
  readonly profiles = new Set<string>();
  /** Each stays in its value as `${NAME}`. */
  readonly unresolved = new Set<string>();
  readonly resolved = new Set<string>();

  constructor(around: Surroundings, profile: string | undefined, hasJaasFile: boolean) {
    this.around = around;
    this.profile = profile;
    this.hasJaasFile = hasJaasFile;
  }

  variable(name: string): string | undefined {
    const value = this.around.variable(name);
    if (value !== undefined) this.resolved.add(name);
    return value;
  }

  /** A variable that the framework would take in place of the file's own setting. It has no line. */
  override(name: string): Setting[] {
    const value = this.around.variable(name);
    return value === undefined ? [] : [{ key: name, written: name, value, line: 0 }];
  }

  leaveUnresolved(name: string): string {
    this.unresolved.add(name);
    return `\${${name}}`;
  }
}

export function configFile(name: string, whole: Uint8Array): ConfigFile {
  const byteOrderMark = whole[0] === 0xef && whole[1] === 0xbb && whole[2] === 0xbf;
  const bytes = whole.subarray(byteOrderMark ? 3 : 0);
  return { name, bytes, text: fromUtf8(bytes).replace(/\r\n?/g, '\n'), byteOrderMark };
}

export function isYaml({ name }: ConfigFile): boolean {
  return /\.(ya?ml|json)$/i.test(name);
}

/** The settings under a prefix, without it. */
export function withPrefix(settings: readonly Setting[], prefix: string): Setting[] {
  return settings
    .filter(({ key }) => key.startsWith(prefix))
    .map((setting) => ({ written: setting.key, ...setting, key: setting.key.slice(prefix.length) }));
}

/** `sasl.jaas.config` as `SASL_JAAS_CONFIG`. */
export function asVariable(key: string): string {
  return key.replace(/\W/g, '_').toUpperCase();
}

/** `java.util.Properties` takes the mark for part of the first key. */
export function checkFirstKey(file: ConfigFile, settings: readonly Setting[], problems: Problems): void {
  const first = file.byteOrderMark && settings.find(({ line, file: other }) => line === 1 && !other);
  if (!first) return;
  const message = 'The file starts with a byte-order mark, so Java does not see its first key.';
  problems.error('byte-order-mark', first, `${message} Save it as UTF-8 without the mark.`);
}

/** Spring Boot and Quarkus both fall back on this broker. Line 0 is no line. */
export const DEFAULT_BROKER: Setting = { key: 'bootstrap.servers', value: 'localhost:9092', line: 0 };
