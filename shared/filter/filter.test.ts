import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LABEL } from '../capture/frame.ts';
import { MAX_FILTER_DEPTH, MAX_FILTER_LENGTH } from '../limits.ts';
import { completeFilter } from './complete.ts';
import { parseFilter, requireFilter } from './parse.ts';
import { FilterProblem } from './problem.ts';
import { allOf, equals, noneOf, stringLiteral } from './write.ts';

const FUZZ = { seed: 5, numRuns: Number(process.env.KAFTAP_FUZZ_CASES ?? 500) };

const first = {
  connection: 1,
  client: 'billing-worker',
  user: 'alice',
  broker: ['bootstrap', 'a:9092', 'a'],
};
const second = { connection: 7, client: 'Orders service', broker: ['2', 'b:9092', 'b'] };
const brokers = [
  { Host: 'a', Port: 9092, Rack: null },
  { Host: 'b', Port: 9093, Rack: 'west' },
];
const ROWS = [
  {
    ...first,
    apiKey: 36,
    version: 0,
    direction: 'request',
    labels: LABEL['raw-sasl'] | LABEL.masked,
    size: 30,
    summary: 'PLAIN, user alice',
    body: { AuthBytes: Uint8Array.of(0, 97, 108) },
  },
  {
    ...first,
    apiKey: 3,
    version: 12,
    direction: 'request',
    size: 1000,
    topics: ['orders', 'audit'],
    body: { AllowAutoTopicCreation: true },
  },
  {
    ...first,
    apiKey: 3,
    version: 12,
    direction: 'response',
    size: 1024,
    latency: 100,
    topics: ['orders'],
    body: { Brokers: brokers },
  },
  {
    ...second,
    apiKey: 22,
    version: 4,
    direction: 'response',
    size: 2e6,
    latency: 2500,
    errorCodes: [31],
    groups: ['g'],
    body: { ErrorCode: 31, ProducerId: 9007199254740993n },
  },
  { ...second, summary: 'Broker closed' },
];

function sourceOf(rows, read = new Set()) {
  const indexed = (name, missing) => (row) => rows[row][name] ?? missing;
  const decoded = (name, missing) => (row) => {
    read.add(row);
    return rows[row][name] ?? missing;
  };
  return {
    ...Object.fromEntries(
      ['apiKey', 'version', 'connection', 'size', 'latency'].map((name) => [name, indexed(name, Number.NaN)]),
    ),
    ...Object.fromEntries(['direction', 'client', 'user', 'broker'].map((name) => [name, indexed(name)])),
    frameId: (row) => (rows[row].direction ? row + 1 : Number.NaN),
    time: (row) => row * 1.5,
    labels: indexed('labels', 0),
    hasError: (row) => 'errorCodes' in rows[row],
    failed: (row) => 'errorCodes' in rows[row],
    errorCodes: indexed('errorCodes', []),
    correlationId: decoded('correlationId', Number.NaN),
    topics: decoded('topics', []),
    groups: decoded('groups', []),
    body: decoded('body', {}),
    summary: decoded('summary', ''),
  };
}

function select(filter, rows = ROWS, read = undefined) {
  const passes = requireFilter(filter).bind(sourceOf(rows, read));
  return [...rows.keys()].filter((row) => passes(row));
}

describe('a filter selects rows', () => {
  test.for([
    ['  ', [0, 1, 2, 3, 4]],
    ['api == Metadata && direction == response', [2]],
    ['API == METADATA AND Direction == Response', [2]],
    ['api==sasl_authenticate', [0]],
    ['api == 22', [3]],
    ['api ~ sasl', [0]],
    ['api != Metadata', [0, 3, 4]],
    ['api not in {Metadata, InitProducerId}', [0, 4]],
    ['error && latency > 100ms', [3]],
    ['error == cluster_authorization_failed', [3]],
    ['error == 31 || error ~ topic', [3]],
    ['not error', [0, 1, 2, 4]],
    ['latency >= 100 ms', [2, 3]],
    ['latency == 2.5s', [3]],
    ['latency < 1s', [2]],
    ['label == raw-sasl', [0]],
    ['label in {reauth masked}', [0]],
    ['client ~ "BILLING" && connection in {3, 1}', [0, 1, 2]],
    ['client == “Orders service”', [3, 4]],
    ["client == 'orders service'", []],
    ['connection == #7', [3, 4]],
    ['user == alice && version == v12', [1, 2]],
    ['broker == 2', [3, 4]],
    ['broker == a:9092 && broker == bootstrap', [0, 1, 2]],
    ['size > 1KB', [2, 3]],
    ['size > 1KiB', [3]],
    ['time >= 1.5 && time < 4500ms', [1, 2]],
    ['frame in {1, 3..9}', [0, 2, 3]],
    ['topic == orders', [1, 2]],
    ['topic != audit && topic == orders', [2]],
    ['group == g', [3]],
    ['body.Brokers.Port == 9092', [2]],
    ['body.brokers.port > 9093', []],
    ['body.Brokers.Rack == null && body.Brokers.Rack == west', [2]],
    ['body.Brokers', [2]],
    ['body.AllowAutoTopicCreation == TRUE', [1]],
    ['body.ProducerId == 9007199254740993', [3]],
    ['body.ProducerId == 9007199254740992', []],
    ['body.ErrorCode == CLUSTER_AUTHORIZATION_FAILED', [3]],
    ['body.AuthBytes == 00616C && body.AuthBytes ~ al', [0]],
    ['plain', [0]],
    ['"broker closed"', [4]],
    ['"(.*"', []],
    ['connection == 7 || api == Metadata && direction == request', [1, 3, 4]],
    ['(connection == 7 || api == Metadata) && direction == request', [1]],
    ['!api == Metadata && connection == 1', [0]],
  ])('%s', ([filter, rows]) => expect(select(filter)).toEqual(rows));

  test.for([
    ['api == Metadata && size > 1 && error && client ~ b && user == a && latency > 1', []],
    ['topic == orders && direction == response', [2, 3]],
    ['plain || connection == 1', [3, 4]],
    ['body.Brokers.Port == 1', [2]],
  ])('and decodes only what the index leaves open: %s', ([filter, rows]) => {
    const read = new Set();
    select(filter, ROWS, read);
    expect([...read]).toEqual(rows);
  });
});

describe('a bad filter is refused at the text at fault', () => {
  test.for([
    ['error && topci == orders', 'topci', 'Did you mean topic?'],
    ['colour == red', 'colour', 'The fields are api,'],
    ['constructor == 1', 'constructor', 'Unknown field'],
    ['api == Metdata', 'Metdata', 'Did you mean Metadata?'],
    ['direction == up', 'up', 'Use request, response.'],
    ['api = Metadata', '=', 'Write =='],
    ['error & plain', '&', 'Write &&'],
    ['api Metadata', 'Metadata', 'an operator'],
    ['wrong password', 'password', 'needs quotes'],
    ['api ==', '==', 'Expected a value'],
    ['error &&', '&&', 'Expected a field'],
    ['(error || plain', '(', 'never closed'],
    ['error)', ')', 'no ('],
    ['connection in {1, 2', '{', 'never closed'],
    ['connection in {}', '}', 'Expected a value'],
    ['connection in 3', '3', 'a list'],
    ['frame in {9..1}', '9..1', 'lower end'],
    ['client == "abc', '"abc', 'never closed'],
    ['latency > fast', 'fast', 'such as 100ms'],
    ['latency > 5 MB', '5 MB', 'such as 100ms'],
    ['size > 1constructor', '1constructor', 'a size'],
    ['topic > a', '>', 'not >'],
    ['body.Brokers.Prot == 1', 'body.Brokers.Prot', 'Did you mean body.Brokers.Port?'],
    ['body.Brokers.Port == abc', 'abc', 'needs a number'],
    ['body.Brokers.Host > 1', '1', 'not a number'],
    ['body.AllowAutoTopicCreation == yes', 'yes', 'true or false'],
  ])('%s', ([filter, fault, words]) => {
    const { start, end, message } = parseFilter(filter);
    expect([filter.slice(start, end), message]).toEqual([fault, expect.stringContaining(words)]);
  });

  test('past the limits on nesting and length, and not before', () => {
    const nested = (depth) => `${'('.repeat(depth)}error${')'.repeat(depth)}`;
    expect(select(nested(MAX_FILTER_DEPTH))).toEqual([3]);
    expect(() => select(nested(MAX_FILTER_DEPTH + 1))).toThrow('column 65: A filter may nest 64 levels');
    expect(() => select(`${'!'.repeat(9000)}error`)).toThrow('may nest');
    expect(select(Array(1000).fill('error').join('||'))).toEqual([3]);
    expect(() => select('a'.repeat(MAX_FILTER_LENGTH + 1))).toThrow('10000 characters');
  });
});

const SEEN = {
  topic: ['orders', 'audit'],
  group: [],
  client: ['Orders service'],
  user: [],
  broker: [],
  recordPaths: ['value.order.id'],
};

describe('completion', () => {
  test.for([
    ['top', true],
    ['topic', true],
    ['topic == ord', true],
    ['error && ', true],
    ['topic == orders', false],
    ['topic == orders ', false],
    ['topic == elsewhere', false],
    ['error', false],
    ['', false],
  ])('takes "%s" for unfinished: %s', ([text, unfinished]) => {
    expect(completeFilter(text, text.length, SEEN).unfinished).toBe(unfinished);
  });

  test.for([
    ['lat|', 'latency '],
    ['error && (dire|', 'error && (direction '],
    ['api |', 'api == '],
    ['api == meta| && error', 'api == Metadata  && error'],
    ['api in {Fetch, prod|', 'api in {Fetch, Produce'],
    ['topic not in {au|', 'topic not in {audit'],
    ['client == "Ord|', 'client == "Orders service" '],
    ['topic == topic |', 'topic == topic && '],
    ['audi|', 'topic == audit '],
    ['body.brokers|', 'body.Brokers.'],
    ['body.Brokers.po|', 'body.Brokers.Port '],
    ['body.ErrorCode == sasl_a|', 'body.ErrorCode == SASL_AUTHENTICATION_FAILED '],
  ])('%s', ([typed, completed]) => {
    const text = typed.replace('|', '');
    const { start, end, suggestions } = completeFilter(text, typed.indexOf('|'), SEEN);
    expect(text.slice(0, start) + suggestions[0].insert + text.slice(end)).toBe(completed);
  });
});

describe('fuzzing', { timeout: 0 }, () => {
  const piece = fc.oneof(
    fc.constantFrom(
      ...'api size topic error time body. body.Brokers.Port body.ErrorCode == != < >= ~ in not && || ! ( ) { } , " \' \\ 1 1..2 5ms Fetch null __proto__'.split(
        ' ',
      ),
    ),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );

  test('any text is a filter, or a problem inside that text, and can be completed anywhere', () => {
    fc.assert(
      fc.property(
        fc.array(piece, { maxLength: 9 }),
        fc.constantFrom(' ', ''),
        fc.nat(),
        (pieces, gap, place) => {
          const text = pieces.join(gap);
          const parsed = parseFilter(text);
          if (parsed instanceof FilterProblem) {
            expect(text.slice(parsed.start, parsed.end)).not.toBe('');
            expect(parsed.message).not.toMatch(/\p{Cc}/u);
          } else
            expect([...select(text), ...select(text.trim() ? `!(${text})` : 'size < 0')].sort()).toEqual([
              0, 1, 2, 3, 4,
            ]);
          const { start, end } = completeFilter(text, place % (text.length + 1), SEEN);
          expect(start <= end && end <= text.length).toBe(true);
        },
      ),
      FUZZ,
    );
  });

  test('any text from the wire can be written as a filter that finds it', () => {
    const wireText = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(wireText, (client) => {
        const rows = [{ client, summary: client }, { client: `${client}x` }];
        expect(select(equals('client', client), rows)).toEqual([0]);
        expect(select(noneOf(equals('client', client)), rows)).toEqual([1]);
        expect(select(stringLiteral(client), rows)).toContain(0);
      }),
      FUZZ,
    );
  });

  test('joined filters select what their parts do as sets', () => {
    const leaf = fc
      .constantFrom('error', 'plain', 'topic == orders', 'connection == 1', 'size > 1000', 'api == Metadata')
      .map((text) => ({ text, rows: select(text) }));
    const where = (passes) => [...ROWS.keys()].filter(passes);
    const { tree } = fc.letrec((tie) => ({
      tree: fc.oneof(
        { maxDepth: 4 },
        leaf,
        tie('tree').map((a) => ({ text: noneOf(a.text), rows: where((row) => !a.rows.includes(row)) })),
        fc.tuple(tie('tree'), tie('tree')).map(([a, b]) => ({
          text: allOf(a.text, b.text),
          rows: where((row) => a.rows.includes(row) && b.rows.includes(row)),
        })),
        fc.tuple(tie('tree'), tie('tree')).map(([a, b]) => ({
          text: `${a.text} or ${b.text}`,
          rows: where((row) => a.rows.includes(row) || b.rows.includes(row)),
        })),
      ),
    }));
    fc.assert(
      fc.property(tree, ({ text, rows }) => void expect(select(text)).toEqual(rows)),
      FUZZ,
    );
  });
});
