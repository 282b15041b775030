// Reads YAML or JSON that holds librdkafka's keys, at its top or as a DataHub recipe does.
import { type Document, isCollection, isNode, LineCounter, parseDocument, type YAMLError } from 'yaml';
import { fromUtf8 } from '../bytes.ts';
import { UserError } from '../user-error.ts';
import { keyName, type Problems, SECTIONS, type SectionName, type Setting } from './settings.ts';

export interface Section {
  /** Undefined when the keys stand at the top. */
  name: SectionName | undefined;
  settings: Setting[];
  /** Those of its Schema Registry, which no Kafka client gets. */
  registry?: Setting[];
}

type Path = (string | number)[];
type Mapping = Record<string, unknown>;

const MAX_DEPTH = 12;
const NEEDS_QUOTES = 'A value with ": " in it, or that starts with a sign such as * ! @ or {, needs quotes';
/** What else makes a pasted file invalid. */
const CAUSES: [RegExp, string][] = [
  [/^```/m, 'Remove the lines of backticks around it'],
  [/\u00a0/, 'It has a no-break space, as text from a web page may'],
  [/^\t+(- )?[\w.-]+:/m, 'Indent with spaces, not tabs'],
  [
    /:[ \t]+"[^"\n]*\w="\w/,
    'A value in double quotes has double quotes inside. Put single quotes around it instead',
  ],
];

function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null;
}

function adviceFor(text: string): string {
  return CAUSES.find(([sign]) => sign.test(text))?.[1] ?? NEEDS_QUOTES;
}

/** The library's own messages quote the file, which may hold secrets. */
export function refuseInvalidYaml([fault]: YAMLError[], text: string, lineCounter: LineCounter): void {
  if (/^\s*\/[/*]/.test(text))
    throw new UserError('it starts with a comment, which JSON does not allow', 'config');
  if (fault) {
    const kind = fault.code.toLowerCase().replaceAll('_', ' ');
    const { line } = lineCounter.linePos(fault.pos[0]);
    const advice = fault.code === 'DUPLICATE_KEY' ? 'Merge it with the earlier one' : adviceFor(text);
    throw new UserError(`line ${line} is not valid YAML or JSON (${kind}). ${advice}`, 'config');
  }
}

function parse(text: string, lineCounter: LineCounter): { document: Document; root: unknown } {
  // PyYAML reads YAML 1.1, and lets a repeated key win.
  const document = parseDocument(text, { version: '1.1', uniqueKeys: false, lineCounter, logLevel: 'error' });
  const tags = document.warnings.filter(({ code }) => code.startsWith('TAG'));
  refuseInvalidYaml([...document.errors, ...tags], text, lineCounter);
  try {
    return { document, root: document.toJS() };
  } catch {
    throw new UserError(`it has a YAML alias that cannot be followed. ${adviceFor(text)}`, 'config');
  }
}

/** Every mapping with a `bootstrap` or a section of client settings. */
function* connections(value: unknown, path: Path, seen: Set<unknown>): Generator<[Mapping, Path]> {
  if (!isMapping(value) || path.length > MAX_DEPTH) return;
  if ('bootstrap' in value || SECTIONS.some((name) => `${name}_config` in value)) yield [value, path];
  else if (!seen.has(value)) {
    seen.add(value);
    for (const [key, item] of Object.entries(value))
      yield* connections(item, [...path, Array.isArray(value) ? Number(key) : key], seen);
  }
}

export function readYamlFile(bytes: Uint8Array, problems: Problems): Section[] {
  const lineCounter = new LineCounter();
  const text = fromUtf8(bytes).replace(/\r\n?/g, '\n');
  const { document, root } = parse(text, lineCounter);

  /** A merged or aliased key has no node of its own, and takes its parent's line. */
  const lineOf = (path: Path): number => {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
    return path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
  };
  /** A template's `{{ name }}` is a mapping to YAML, and is taken as it is written. */
  const textOf = (value: unknown, path: Path): string => {
    if (Array.isArray(value) && !value.some(isMapping)) return value.join();
    if (!isMapping(value) || value instanceof Date) return String(value);
    const node = document.getIn(path, true);
    // A block mapping is a section of its own, not a value.
    return isCollection(node) && node.flow && node.range ? text.slice(node.range[0], node.range[1]) : '';
  };
  const settingsOf = (mapping: unknown, path: Path): Setting[] =>
    Object.entries(isMapping(mapping) ? mapping : {}).flatMap(([key, value]) => {
      if (value === null) return [];
      const setting = { key, value: textOf(value, [...path, key]), line: lineOf([...path, key]) };
      if (typeof value !== 'string' && /(password|secret|username)$/.test(key)) {
        const message = `${keyName(setting)} has no quotes and is not read as text, which can change it.`;
        problems.warning('not-text', setting, `${message} Put it in quotes.`);
      }
      return setting;
    });

  const sections = [...connections(root, [], new Set())].flatMap(([connection, path]) => {
    const line = lineOf([...path, 'bootstrap']);
    const target = connection.bootstrap
      ? [{ key: 'bootstrap.servers', value: textOf(connection.bootstrap, [...path, 'bootstrap']), line }]
      : [];
    const present = SECTIONS.filter((name) => `${name}_config` in connection);
    const implied: SectionName = path[0] === 'sink' ? 'producer' : 'consumer';
    const stray = settingsOf(connection, path).find(({ key }) =>
      /^(sasl\.|security\.|ssl\.|oauth_cb)/.test(key),
    );
    if (stray) {
      const message = `${keyName(stray)} stands beside ${implied}_config, where no client reads it.`;
      problems.error('misplaced-key', stray, `${message} Indent it under ${implied}_config.`);
    }
    const registry = [
      ...settingsOf({ url: connection.schema_registry_url ?? null }, path),
      ...settingsOf(connection.schema_registry_config, [...path, 'schema_registry_config']),
    ].map((setting) => ({ ...setting, key: `schema.registry.${setting.key}` }));
    return (present.length > 0 ? present : [implied]).map((name) => ({
      name,
      registry,
      settings: [...target, ...settingsOf(connection[`${name}_config`], [...path, `${name}_config`])],
    }));
  });
  return sections.length > 0 ? sections : [{ name: undefined, settings: settingsOf(root, []) }];
}
