// The filter language of docs/filters.md. `tokens.ts` splits the text into *lexemes*, and this file parses them
// into a *term*: a test of one row, which reads its values from a `FilterSource`. `fields.ts` defines the fields.
// A term that names a field of `record-fields.ts` tests each record of the row instead.
//
// filter     = all { "||" all }
// all        = unary { "&&" unary }
// unary      = "!" unary | "(" filter ")" | comparison | word | string
// comparison = field operator value | field ["not"] "in" "{" value { [","] value } "}"
import { MAX_FILTER_DEPTH, MAX_FILTER_LENGTH } from '../limits.ts';
import { UserError } from '../user-error.ts';
import { bodyField, bodyHas } from './body-field.ts';
import { isBodyPath } from './body-paths.ts';
import { containsTest } from './comparisons.ts';
import type { FilterField } from './field.ts';
import { FIELDS, findField, isUnit } from './fields.ts';
import { joined, negated } from './logic.ts';
import { cited, didYouMean, FilterProblem, type TextRange } from './problem.ts';
import { isRecordPath, RECORD_PATHS, recordHas, recordPathField } from './record-fields.ts';
import type { Term } from './source.ts';
import { type Lexeme, type Operator, operatorOf, signOf, tokenize } from './tokens.ts';

const EVERYTHING: Term = { decodes: false, bind: () => () => true };
const ANY_ERROR: Term = { decodes: false, needsError: true, bind: (source) => (row) => source.hasError(row) };

const HALF_SIGNS: Record<string, string> = {
  '=': 'Write == to compare.',
  '&': 'Write && for "and".',
  '|': 'Write || for "or".',
};

function loneWord(token: Lexeme): Term {
  if (token.kind === 'word' && token.text.toLowerCase() === 'error') return ANY_ERROR;
  if (token.kind === 'word' && isBodyPath(token.text)) return bodyHas(token);
  if (token.kind === 'word' && isRecordPath(token.text)) return recordHas(token);
  const contains = containsTest(token.text);
  return { decodes: true, bind: (source) => (row) => contains(source.summary(row)) };
}

export function fieldNamed(token: Lexeme): FilterField {
  if (isRecordPath(token.text)) return recordPathField(token);
  const field = isBodyPath(token.text) ? bodyField(token) : findField(token.text);
  if (field) return field;
  const names = FIELDS.map(({ name }) => name);
  const hint =
    didYouMean(token.text, names) ||
    ` The fields are ${[...names, ...RECORD_PATHS.map(({ name }) => name)].join(', ')} and body.PATH.`;
  throw new FilterProblem(`Unknown field ${cited(token.text)}.${hint}`, token);
}

class Parser {
  private readonly tokens: Lexeme[];
  private at = 0;

  constructor(tokens: Lexeme[]) {
    this.tokens = tokens;
  }

  whole(): Term {
    const term = this.any(0);
    if (this.next) this.refuseNext();
    return term;
  }

  private get next(): Lexeme | undefined {
    return this.tokens[this.at];
  }

  private get last(): Lexeme {
    return this.tokens[this.at - 1] ?? { kind: 'sign', text: '', start: 0, end: 0 };
  }

  private take(sign: string): boolean {
    const found = signOf(this.next) === sign;
    if (found) this.at++;
    return found;
  }

  private expected(what: string): never {
    const { next, last } = this;
    if (!next) throw new FilterProblem(`Expected ${what} after ${cited(last.text)}.`, last);
    const half = next.kind === 'sign' ? HALF_SIGNS[next.text] : undefined;
    throw new FilterProblem(half ?? `Expected ${what}, not ${cited(next.text)}.`, next);
  }

  /** For what follows a finished term and does not join it to another. */
  private refuseNext(): never {
    const { next, last } = this;
    if (next && signOf(next) === ')') throw new FilterProblem('This ) has no ( before it.', next);
    if (!next || signOf(next) || last.kind !== 'word') this.expected('&& or ||');
    if (findField(last.text) && last.text.toLowerCase() !== 'error') this.expected('an operator such as ==');
    throw new FilterProblem(
      `Expected && or || before ${cited(next.text)}. Text with spaces needs quotes.`,
      next,
    );
  }

  private any(depth: number): Term {
    const terms = [this.all(depth)];
    while (this.take('||')) terms.push(this.all(depth));
    return joined('||', terms);
  }

  private all(depth: number): Term {
    const terms = [this.unary(depth)];
    while (this.take('&&')) terms.push(this.unary(depth));
    return joined('&&', terms);
  }

  private unary(depth: number): Term {
    if (depth > MAX_FILTER_DEPTH)
      throw new FilterProblem(`A filter may nest ${MAX_FILTER_DEPTH} levels deep at most.`, this.last);
    if (this.take('!')) return negated(this.unary(depth + 1));
    if (!this.take('(')) return this.leaf();
    const opening = this.last;
    const term = this.any(depth + 1);
    if (!this.next) throw new FilterProblem('This ( is never closed.', opening);
    return this.take(')') ? term : this.refuseNext();
  }

  private leaf(): Term {
    const first = this.next;
    if (!first || signOf(first)) this.expected('a field or a word');
    this.at++;
    const notIn = signOf(this.next) === '!' && signOf(this.tokens[this.at + 1]) === 'in' && this.take('!');
    const operator = operatorOf(this.next);
    if (!operator) return loneWord(first);
    this.at++;
    const term = this.comparison(first, operator, this.last);
    return notIn || operator === '!=' ? negated(term) : term;
  }

  private comparison(name: Lexeme, operator: Operator, place: TextRange): Term {
    const field = fieldNamed(name);
    if (!field.operators.includes(operator))
      throw new FilterProblem(`${field.name} takes ${field.operators.join(' ')}, not ${operator}.`, place);
    const values = operator === 'in' ? this.set() : [this.value()];
    return field.term({ field: name, operator: operator === '!=' ? '==' : operator, values });
  }

  private set(): Lexeme[] {
    if (!this.take('{')) this.expected('a list in { }');
    const opening = this.last;
    const values = [this.value()];
    while (!this.take('}')) {
      if (!this.next) throw new FilterProblem('This { is never closed.', opening);
      this.take(',');
      values.push(this.value());
    }
    return values;
  }

  private value(): Lexeme {
    const token = this.next;
    if (!token || token.kind === 'sign') this.expected('a value');
    this.at++;
    // The window writes "100 ms", so a unit may stand apart from its number.
    const unit = this.next;
    if (token.kind !== 'word' || !/^[\d.]+$/.test(token.text) || unit?.kind !== 'word' || !isUnit(unit.text))
      return token;
    this.at++;
    return { ...token, text: token.text + unit.text, end: unit.end };
  }
}

/** A blank filter passes every row. */
export function parseFilter(text: string): Term | FilterProblem {
  if (text.length > MAX_FILTER_LENGTH) {
    const excess = { start: MAX_FILTER_LENGTH, end: text.length };
    return new FilterProblem(`A filter may be ${MAX_FILTER_LENGTH} characters long at most.`, excess);
  }
  const tokens = tokenize(text);
  const last = tokens.at(-1);
  if (!last) return EVERYTHING;
  if (last.kind === 'unclosed') return new FilterProblem('This quote is never closed.', last);
  try {
    return new Parser(tokens).whole();
  } catch (error) {
    if (error instanceof FilterProblem) return error;
    throw error;
  }
}

/** For a front that cannot underline: the error names the column instead. */
export function requireFilter(text: string): Term {
  const filter = parseFilter(text);
  if (!(filter instanceof FilterProblem)) return filter;
  throw new UserError(`Bad filter at column ${filter.start + 1}: ${filter.message}`, 'filter');
}
