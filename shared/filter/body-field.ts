import { fromUtf8, toHex } from '../bytes.ts';
import { isStruct, type Value } from '../protocol/value.ts';
import { type BodyPath, followBodyPath } from './body-paths.ts';
import { anyOf, type Comparison, containsTest, namedNumbers, ordered } from './comparisons.ts';
import type { FilterField } from './field.ts';
import { API_NAMES, ERROR_NAMES } from './names.ts';
import { cited, didYouMean, FilterProblem } from './problem.ts';
import type { Term } from './source.ts';
import { type Lexeme, OPERATORS } from './tokens.ts';
import { filterValue } from './write.ts';

type ValueTest = (value: Value) => boolean;

function knownPath(field: Lexeme): BodyPath {
  const { path, unknown } = followBodyPath(field.text);
  if (unknown === undefined) return path;
  const siblings = [...path.children.values()].map(({ name }) => name);
  const hint = didYouMean(`${path.name}.${unknown}`, siblings);
  throw new FilterProblem(`No Kafka message has the field ${cited(field.text)}.${hint}`, field);
}

/** An array passes when any of its items does. */
function passes(value: Value | undefined, parts: readonly string[], depth: number, test: ValueTest): boolean {
  if (value === undefined) return false;
  if (Array.isArray(value)) return value.some((item) => passes(item, parts, depth, test));
  if (depth === parts.length) return test(value);
  if (!isStruct(value)) return false;
  // Kafka's own letter case differs between messages, as in `GroupId` and `groupId`.
  for (const name in value)
    if (name.toLowerCase() === parts[depth]) return passes(value[name], parts, depth + 1, test);
  return false;
}

function termOf(path: BodyPath, test: ValueTest): Term {
  const parts = path.name.toLowerCase().split('.').slice(1);
  return {
    decodes: true,
    bind: (source) => (row) => {
      const direction = source.direction(row);
      if (!direction || !path.apis[direction].has(source.apiKey(row))) return false;
      return passes(source.body(row), parts, 0, test);
    },
  };
}

function namesOf({ name }: BodyPath): typeof API_NAMES | undefined {
  if (name.endsWith('ErrorCode')) return ERROR_NAMES;
  return name.endsWith('ApiKey') ? API_NAMES : undefined;
}

function readNumber(path: BodyPath, comparison: Comparison, token: Lexeme): number | bigint | undefined {
  // An int64 can be larger than a float holds exactly.
  if (/^-?\d+$/.test(token.text)) return BigInt(token.text);
  if (/^-?\d*\.\d+$/.test(token.text)) return Number(token.text);
  const names = namesOf(path);
  if (names === ERROR_NAMES && token.text.toUpperCase() === 'NONE') return 0;
  return names && [...namedNumbers({ ...comparison, operator: '==', values: [token] }, names)][0];
}

function valueTest(path: BodyPath, comparison: Comparison, token: Lexeme): ValueTest {
  const { operator } = comparison;
  const { text } = token;
  if (operator === '~') {
    if (path.types.has('records'))
      throw new FilterProblem(
        `${path.name} holds batches, which may be compressed. To search records, write value ~ ${filterValue(text)}.`,
        comparison.field,
      );
    const contains = containsTest(text);
    return (value) =>
      value !== null &&
      !isStruct(value) &&
      contains(value instanceof Uint8Array ? fromUtf8(value) : String(value));
  }
  const equality = operator === '==' || operator === 'in';
  const lower = text.toLowerCase();
  if (equality && token.kind === 'word' && lower === 'null') return (value) => value === null;

  const refuse = (reason: string): never => {
    throw new FilterProblem(`${path.name} ${reason}.`, token);
  };
  const types = [...path.types].filter((type) => type !== 'struct');
  if (types.length === 0)
    refuse(`holds other fields. Name one, such as ${[...path.children.values()][0]?.name}`);
  const number = readNumber(path, comparison, token);
  const numeric = types.filter((type) => /int|float/.test(type));
  if (!equality && numeric.length === 0) refuse('is not a number, so it has no order');
  if (number === undefined && (!equality || numeric.length === types.length))
    refuse(`needs a number, not ${cited(text)}`);
  if (types.every((type) => type === 'bool') && lower !== 'true' && lower !== 'false')
    refuse(`needs true or false, not ${cited(text)}`);

  const compare = number === undefined ? undefined : ordered(operator, number);
  return (value) => {
    if (typeof value === 'number' || typeof value === 'bigint') return compare?.(value) ?? false;
    if (!equality) return false;
    if (value instanceof Uint8Array) return value.length * 2 === lower.length && toHex(value) === lower;
    return typeof value === 'boolean' ? String(value) === lower : value === text;
  };
}

export function bodyField(field: Lexeme): FilterField {
  const path = knownPath(field);
  return {
    name: path.name,
    help: [...path.types].join(' or '),
    operators: OPERATORS,
    values: path.types.has('bool') ? ['true', 'false'] : [...(namesOf(path)?.numbers.keys() ?? [])],
    term: (comparison) =>
      termOf(path, anyOf(comparison.values.map((token) => valueTest(path, comparison, token)))),
  };
}

/** A lone `body.PATH`: the frame has a value there. */
export function bodyHas(field: Lexeme): Term {
  return termOf(knownPath(field), (value) => value !== null);
}
