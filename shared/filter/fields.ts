// One definition gives a field its parsing, evaluation, completion and help.
import {
  type Comparison,
  type Names,
  namedNumbers,
  numberTest,
  type Quantity,
  textTest,
} from './comparisons.ts';
import { type FilterField, FOR_NUMBERS, FOR_TEXT } from './field.ts';
import { API_NAMES, DIRECTION_NAMES, ERROR_NAMES, LABEL_NAMES, STATUS_NAMES } from './names.ts';
import { RECORD_FIELDS } from './record-fields.ts';
import type { FilterSource, RecordTest, RowTest, Term } from './source.ts';

const WHOLE: Quantity = { description: 'a number' };
const BYTES: Quantity = {
  description: 'a size, such as 500, 10KB or 1MiB',
  units: { b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 },
};
const MILLISECONDS: Quantity = {
  description: 'a duration, such as 100ms or 2s',
  units: { us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, m: 60e3, min: 60e3, h: 3600e3 },
};
const SECONDS: Quantity = {
  description: 'seconds since the capture began, such as 12.5 or 2min',
  units: { ms: 1e-3, s: 1, m: 60, min: 60, h: 3600 },
};

export function isUnit(word: string): boolean {
  return [BYTES, MILLISECONDS].some(({ units = {} }) => Object.hasOwn(units, word.toLowerCase()));
}

type Kind = Omit<FilterField, 'name' | 'help'>;

function numeric(quantity: Quantity, read: (source: FilterSource, row: number) => number): Kind {
  return {
    operators: FOR_NUMBERS,
    values: [],
    term(comparison) {
      const test = numberTest(comparison, quantity);
      return { decodes: false, bind: (source) => (row) => test(read(source, row)) };
    },
  };
}

function textual(read: (source: FilterSource, row: number) => string | readonly string[] | undefined): Kind {
  return {
    operators: FOR_TEXT,
    values: [],
    term(comparison) {
      const test = textTest(comparison);
      const bind = (source: FilterSource): RowTest => {
        // Neighbouring rows mostly hold the very same value.
        let last: ReturnType<typeof read>;
        let passed = false;
        return (row) => {
          const value = read(source, row);
          if (value !== last) passed = typeof value === 'string' ? test(value) : !!value?.some(test);
          last = value;
          return passed;
        };
      };
      return { decodes: false, bind };
    },
  };
}

function named(names: Names, bind: (source: FilterSource, wanted: Set<number>) => RowTest): Kind {
  return {
    operators: FOR_TEXT,
    values: [...names.numbers.keys()],
    term(comparison) {
      const wanted = namedNumbers(comparison, names);
      return { decodes: false, bind: (source) => bind(source, wanted) };
    },
  };
}

function marked(marks: Pick<Partial<Term>, 'decodes' | 'needsError'>, kind: Kind): Kind {
  return { ...kind, term: (comparison) => ({ ...kind.term(comparison), ...marks }) };
}

function decoding(kind: Kind): Kind {
  return marked({ decodes: true }, kind);
}

const TOPICS = decoding(textual((source, row) => source.topics(row)));

/** Beside a record field, the topic is the record's own, and not any that its frame names. */
function topicTerm(comparison: Comparison): Term {
  const term = TOPICS.term(comparison);
  const test = textTest(comparison);
  const ofRecord: RecordTest = ({ topic }) => test(topic);
  return {
    ...term,
    topics: comparison.operator === '~' ? undefined : comparison.values.map(({ text }) => text),
    narrow(source) {
      const namesTopic = term.bind(source);
      return (row) => namesTopic(row) && ofRecord;
    },
  };
}

export const FIELDS: readonly FilterField[] = [
  {
    name: 'api',
    help: 'The API, by name or key',
    operators: FOR_TEXT,
    values: [...API_NAMES.numbers.keys()],
    term(comparison) {
      const apis = namedNumbers(comparison, API_NAMES);
      return { decodes: false, apis, bind: (source) => (row) => apis.has(source.apiKey(row)) };
    },
  },
  {
    name: 'error',
    help: 'An error code; alone, any error code',
    ...marked(
      { needsError: true },
      named(ERROR_NAMES, (source, codes) => {
        const wanted = (code: number): boolean => codes.has(code);
        return (row) => source.errorCodes(row).some(wanted);
      }),
    ),
  },
  {
    name: 'status',
    help: 'failed for any row in red, else ok',
    ...named(STATUS_NAMES, (source, wanted) => (row) => wanted.has(Number(source.failed(row)))),
  },
  { name: 'topic', help: 'A topic that the frame names', ...TOPICS, term: topicTerm },
  { name: 'group', help: 'A consumer or share group', ...decoding(textual((s, row) => s.groups(row))) },
  { name: 'client', help: 'The client id', ...textual((s, row) => s.client(row)) },
  { name: 'user', help: 'Whom the connection logs in as', ...textual((s, row) => s.user(row)) },
  { name: 'broker', help: 'A node id, an address or bootstrap', ...textual((s, row) => s.broker(row)) },
  { name: 'connection', help: "The connection's number", ...numeric(WHOLE, (s, row) => s.connection(row)) },
  {
    name: 'direction',
    help: 'request or response',
    ...named(DIRECTION_NAMES, (source, wanted) => (row) => {
      const direction = source.direction(row);
      return direction !== undefined && wanted.has(direction === 'request' ? 0 : 1);
    }),
  },
  { name: 'version', help: "The API's version", ...numeric(WHOLE, (s, row) => s.version(row)) },
  {
    name: 'label',
    help: 'What Kaftap noted, such as raw-sasl',
    ...named(LABEL_NAMES, (source, bits) => {
      const mask = [...bits].reduce((all, bit) => all | bit, 0);
      return (row) => (source.labels(row) & mask) !== 0;
    }),
  },
  {
    name: 'latency',
    help: 'Time since the request, such as 100ms',
    ...numeric(MILLISECONDS, (s, row) => s.latency(row)),
  },
  { name: 'size', help: 'Bytes on the wire, such as 1MB', ...numeric(BYTES, (s, row) => s.size(row)) },
  { name: 'time', help: 'Seconds since the capture began', ...numeric(SECONDS, (s, row) => s.time(row)) },
  { name: 'frame', help: "The frame's number", ...numeric(WHOLE, (s, row) => s.frameId(row)) },
  {
    name: 'correlation',
    help: 'The correlation id',
    ...decoding(numeric(WHOLE, (s, row) => s.correlationId(row))),
  },
  ...RECORD_FIELDS,
];

export function findField(name: string): FilterField | undefined {
  return FIELDS.find((field) => field.name === name.toLowerCase());
}
