// A YAML or JSON file as flat lists of values, each with its path and line.
import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  type Scalar,
} from 'yaml';
import type { Setting } from '../client-config/settings.ts';
import { refuseInvalidYaml } from '../client-config/yaml-file.ts';
import { UserError } from '../user-error.ts';

export interface YamlEntry {
  path: (string | number)[];
  /** Undefined for a key without a value. */
  value: string | undefined;
  line: number;
}

/** Aliases can multiply a small file without end. */
const MAX_NODES = 50_000;
const MAX_DEPTH = 40;

/** SnakeYAML turns `0123` into 83 and `yes` into true, but leaves `y`, `n` and, for Spring, dates alone. */
function textOf({ value, source }: Scalar): string | undefined {
  if (value === null) return undefined;
  const converted = Number.isSafeInteger(value) ? !/[.e]/i.test(source ?? '') : typeof value === 'boolean';
  return converted && source?.length !== 1 ? String(value) : (source ?? String(value));
}

export function readYamlEntries(text: string, version: '1.1' | '1.2', uniqueKeys: boolean): YamlEntry[][] {
  const lineCounter = new LineCounter();
  let nodes = 0;
  // The library searches the whole document for each alias.
  const anchors = new Map<unknown, unknown>();

  function* entries(
    document: Document,
    given: unknown,
    path: YamlEntry['path'],
    line: number,
    depth: number,
  ): Generator<YamlEntry> {
    if (++nodes > MAX_NODES || depth > MAX_DEPTH)
      throw new UserError('its YAML is nested too deeply, or its aliases repeat too much', 'config');
    if (isAlias(given) && !anchors.has(given)) anchors.set(given, given.resolve(document));
    const node = isAlias(given) ? anchors.get(given) : given;
    if (node === undefined)
      throw new UserError(
        `line ${line} has a YAML alias without an anchor. A value that starts with * needs quotes`,
        'config',
      );
    const lineOf = ({ range }: Scalar): number => (range ? lineCounter.linePos(range[0]).line : line);
    if (isSeq(node)) {
      for (const [index, item] of node.items.entries())
        yield* entries(document, item, [...path, index], isScalar(item) ? lineOf(item) : line, depth + 1);
    } else if (!isMap(node)) {
      yield { path, value: isScalar(node) ? textOf(node) : undefined, line };
    } else {
      const merges = node.items.filter(({ key }) => isScalar(key) && key.source === '<<');
      const own = node.items.filter((item) => !merges.includes(item));
      const nameOf = (key: Scalar): string => key.source ?? String(key.value);
      const names = new Set<unknown>(own.map(({ key }) => isScalar(key) && nameOf(key)));
      for (const { value } of merges) {
        for (const merged of isSeq(value) ? value.items.toReversed() : [value]) {
          for (const entry of entries(document, merged, path, line, depth + 1))
            if (!names.has(entry.path[path.length])) yield entry;
        }
      }
      for (const { key, value } of own) {
        if (isScalar(key)) yield* entries(document, value, [...path, nameOf(key)], lineOf(key), depth + 1);
        // To YAML, a template's `{{ name }}` is a mapping whose key is a mapping.
        else if (node.range) yield { path, value: text.slice(node.range[0], node.range[1]), line };
      }
    }
  }

  return parseAllDocuments(text, { version, uniqueKeys, merge: true, lineCounter, logLevel: 'error' }).map(
    (document) => {
      const tags = document.warnings.filter(({ code }) => code.startsWith('TAG') && version === '1.1');
      refuseInvalidYaml([...document.errors, ...tags], text, lineCounter);
      return [...entries(document, document.contents, [], 1, 0)];
    },
  );
}

/** Each document with its keys joined as in a properties file: `a.b[0]`. */
export function readYamlProperties(text: string, uniqueKeys: boolean): Setting[][] {
  // Maven replaces `@project.version@` before the application sees the file.
  const built = text.replace(/(:[ \t]+)(@[\w.-]+@)[ \t]*$/gm, '$1"$2"');
  const step = (part: string | number): string =>
    typeof part === 'number' ? `[${part}]` : part.startsWith('[') ? part : `.${part}`;
  return readYamlEntries(built, '1.1', uniqueKeys).map((entries) =>
    entries.map(({ path, value = '', line }) => ({ key: path.map(step).join('').slice(1), value, line })),
  );
}

/** The entries below `path`, grouped by their next step, with both taken off their paths. */
export function childrenOf(
  entries: readonly YamlEntry[],
  ...path: string[]
): Map<string | number, YamlEntry[]> {
  const children = new Map<string | number, YamlEntry[]>();
  for (const entry of entries) {
    const next = entry.path[path.length];
    if (next === undefined || path.some((part, at) => entry.path[at] !== part)) continue;
    const group = children.get(next) ?? [];
    group.push({ ...entry, path: entry.path.slice(path.length + 1) });
    children.set(next, group);
  }
  return children;
}

export function entryAt(entries: readonly YamlEntry[], ...path: string[]): YamlEntry | undefined {
  return entries.findLast(
    (entry) => entry.path.length === path.length && path.every((part, at) => entry.path[at] === part),
  );
}
