/** Whose rules a file is read by. `yaml` holds librdkafka's keys, in YAML or JSON. */
export const CONFIG_FORMATS = ['java', 'librdkafka', 'yaml'] as const;
export type ConfigFormat = (typeof CONFIG_FORMATS)[number];

/** The sections of a DataHub recipe. */
export const SECTIONS = ['consumer', 'producer'] as const;
export type SectionName = (typeof SECTIONS)[number];

/** A key and its value, as the file's own client gets them. */
export interface Setting {
  key: string;
  value: string;
  /** Counts from 1. */
  line: number;
  /** The key as the file spells it, where a framework stands between the file and the client. */
  written?: string;
  /** Set if it comes from another file than the imported one. */
  file?: string;
}

export type Place = Pick<Setting, 'line' | 'file'>;

/** A mistake that needs no network to see. Its message never quotes a value that could be a secret. */
export interface ConfigProblem {
  rule: string;
  /** `error` when the file's own client would not start or could not log in. */
  severity: 'error' | 'warning';
  line: number | null;
  file?: string;
  message: string;
  /** The setting that Kaftap cannot judge, for the rule `not-judged`. A verdict names it. */
  setting?: string;
}

export function problemText({ line, file, message }: ConfigProblem): string {
  return line === null ? message : `Line ${line}${file ? ` of ${file}` : ''}: ${message}`;
}

export class Problems {
  readonly list: ConfigProblem[] = [];

  error(rule: string, at: Place | undefined, message: string): void {
    this.list.push({ rule, severity: 'error', line: at?.line ?? null, file: at?.file, message });
  }

  warning(rule: string, at: Place | undefined, message: string): void {
    this.list.push({ rule, severity: 'warning', line: at?.line ?? null, file: at?.file, message });
  }

  unjudged(setting: string, at: Place | undefined, why: string): void {
    const place = { line: at?.line ?? null, file: at?.file };
    const message = `Kaftap cannot judge ${setting}: ${why}.`;
    this.list.push({ rule: 'not-judged', severity: 'warning', ...place, message, setting });
  }
}

/** The environment variables and files that a configuration may refer to. */
export interface ConfigEnvironment {
  variable(name: string): string | undefined;
  /** Undefined when it cannot be read. */
  file(path: string): Uint8Array | undefined;
}

/** A line that is no setting may be a stray piece of a secret, so a key is named only if it looks like one. */
export function keyName({ key, value }: Setting): string {
  return value !== '' && /^[a-z]+([._][a-z\d]+)+$/.test(key) ? key : 'This key';
}

/** The last setting under any of these names, which is the one that counts. */
export function lastOf(settings: readonly Setting[], ...keys: string[]): Setting | undefined {
  return settings.findLast(({ key }) => keys.includes(key));
}

/** An empty value is a setting left out. */
export function valueOfKey(settings: readonly Setting[], ...keys: string[]): string | undefined {
  return lastOf(settings, ...keys)?.value || undefined;
}

/** Each client has its own idea of white space, and none has JavaScript's. */
export function trimWhere(text: string, isSpace: (character: string) => boolean): string {
  let [start, end] = [0, text.length];
  while (start < end && isSpace(text.charAt(start))) start++;
  while (start < end && isSpace(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}
