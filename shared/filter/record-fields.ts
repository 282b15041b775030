// The fields of one record. A row without records has none of them.
import { toUtf8 } from '../bytes.ts';
import type { RecordPart } from '../payloads/decoder.ts';
import { previewOf } from '../payloads/formats.ts';
import { bytesOf } from '../records/batch.ts';
import { type BytesTest, bytesTest, equalTo } from './bytes-tests.ts';
import { anyOf, type Comparison } from './comparisons.ts';
import { type FilterField, FOR_NUMBERS, FOR_TEXT } from './field.ts';
import { exactNumberTest, type JsonTest, jsonTest, passesAt } from './json-tests.ts';
import { FilterProblem } from './problem.ts';
import type { RecordSource, RecordTest, Term } from './source.ts';
import { type Lexeme, OPERATORS } from './tokens.ts';

const LONG_BYTES = 8;

function termOf(test: RecordTest): Term {
  return {
    decodes: true,
    readsRecords: true,
    bind: (_, negated) => () => !!negated,
    narrow: () => () => test,
  };
}

function numeric(
  name: string,
  help: string,
  read: (record: RecordSource) => number | bigint | undefined,
): FilterField {
  return {
    name,
    help,
    operators: FOR_NUMBERS,
    values: [],
    term(comparison) {
      const test = anyOf(comparison.values.map((token) => exactNumberTest(comparison, token)));
      return termOf((record) => {
        const value = read(record);
        return value !== undefined && test(value);
      });
    },
  };
}

/** A key or value passes by its bytes, or by what they decode to. */
function wholePart(part: RecordPart, help: string): FilterField {
  return {
    name: part,
    help,
    operators: FOR_TEXT,
    values: ['null'],
    term(comparison) {
      const [byBytes, byDecoded] = [bytesTest(comparison), jsonTest(comparison)];
      return termOf((record) => {
        if (byBytes(record.cursor[part])) return true;
        return !record.isPlain(part) && byDecoded(record.text(part));
      });
    },
  };
}

export const RECORD_FIELDS: readonly FilterField[] = [
  wholePart('key', "A record's key"),
  wholePart('value', "A record's value"),
  numeric('partition', "A record's partition", ({ partition }) => partition),
  numeric('offset', "A record's offset in its partition", (record) => record.offset()),
];

export const RECORD_PATHS = [
  { name: 'key.PATH', prefix: 'key.', help: "A field of a record's key" },
  { name: 'value.PATH', prefix: 'value.', help: "A field of a record's value, such as value.order.id" },
  { name: 'header.NAME', prefix: 'header.', help: "A record's header" },
] as const;

export function isRecordPath(name: string): boolean {
  return RECORD_PATHS.some(({ prefix }) => name.toLowerCase().startsWith(prefix));
}

/** What follows the first dot keeps its letter case. */
function splitPath(field: Lexeme): { part: RecordPart | 'header'; path: string } {
  const dot = field.text.indexOf('.');
  const [root, path] = [field.text.slice(0, dot).toLowerCase(), field.text.slice(dot + 1)];
  if (path === '') throw new FilterProblem(`Expected a name after "${root}.".`, field);
  return { part: root === 'key' || root === 'value' ? root : 'header', path };
}

function pathTerm(part: RecordPart, path: string, test: JsonTest): Term {
  return termOf((record) => passesAt(record.json(part), path, test));
}

function headerTerm(name: string, test: BytesTest): Term {
  const isNamed = equalTo(toUtf8(name));
  return termOf(({ cursor }) => cursor.hasHeader(isNamed, test));
}

/** A header that lists show as a long also passes as that number. */
function headerTest(comparison: Comparison): BytesTest {
  const [byBytes, byShown] = [bytesTest(comparison), jsonTest(comparison)];
  return (span) =>
    byBytes(span) ||
    (span.length === LONG_BYTES &&
      span.bytes[span.start] === 0 &&
      byShown(previewOf(bytesOf(span), Infinity)));
}

export function recordPathField(field: Lexeme): FilterField {
  const { part, path } = splitPath(field);
  return {
    name: field.text,
    help: '',
    operators: part === 'header' ? FOR_TEXT : OPERATORS,
    values: [],
    term: (comparison) =>
      part === 'header'
        ? headerTerm(path, headerTest(comparison))
        : pathTerm(part, path, jsonTest(comparison)),
  };
}

/** A lone path: the record has that header, or a value there. */
export function recordHas(field: Lexeme): Term {
  const { part, path } = splitPath(field);
  return part === 'header' ? headerTerm(path, () => true) : pathTerm(part, path, (value) => value !== null);
}
