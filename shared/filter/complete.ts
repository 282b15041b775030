import { followBodyPath, isBodyPath } from './body-paths.ts';
import type { FilterField } from './field.ts';
import { FIELDS } from './fields.ts';
import { API_NAMES, ERROR_NAMES, LABEL_NAMES } from './names.ts';
import { fieldNamed } from './parse.ts';
import { FilterProblem, plainName, type TextRange } from './problem.ts';
import { RECORD_PATHS } from './record-fields.ts';
import { type Lexeme, type Operator, operatorOf, signOf, tokenize } from './tokens.ts';
import { filterValue } from './write.ts';

const MAX_SUGGESTIONS = 50;

/** The fields whose suggested values come from the capture. */
const SEEN_FIELDS = ['topic', 'group', 'client', 'user', 'broker'] as const;
/** `recordPaths` holds names such as `value.order.id` and `header.trace`. */
export type SeenValues = Record<(typeof SEEN_FIELDS)[number] | 'recordPaths', string[]>;
export const NOTHING_SEEN: SeenValues = {
  topic: [],
  group: [],
  client: [],
  user: [],
  broker: [],
  recordPaths: [],
};

export interface Suggestion {
  label: string;
  /** What takes the place of the word at the caret. */
  insert: string;
  help: string;
}

/** Its range is that of the word at the caret. */
export interface Completion extends TextRange {
  suggestions: Suggestion[];
  /** The text ends in an incomplete word or term that a suggestion would finish, so no error is shown yet. */
  unfinished: boolean;
}

const OPERATOR_HELP: Record<Operator, string> = {
  '==': 'is',
  '!=': 'is not',
  '<': 'is less than',
  '<=': 'is at most',
  '>': 'is more than',
  '>=': 'is at least',
  '~': 'contains, in any letter case',
  in: 'is one of',
};

const JOINS: Suggestion[] = [
  { label: '&&', insert: '&& ', help: 'and' },
  { label: '||', insert: '|| ', help: 'or' },
];

function fieldOf(token: Lexeme | undefined): FilterField | undefined {
  try {
    return token?.kind === 'word' ? fieldNamed(token) : undefined;
  } catch (error) {
    if (error instanceof FilterProblem) return undefined;
    throw error;
  }
}

/** Those that start with `typed`, then those that contain it. */
function matching(typed: string, suggestions: Suggestion[]): Suggestion[] {
  const wanted = plainName(typed);
  const rank = ({ label }: Suggestion): number => {
    const name = plainName(label);
    return [name === wanted, name.startsWith(wanted), name.includes(wanted)].indexOf(true);
  };
  return suggestions.filter((each) => rank(each) >= 0).sort((one, other) => rank(one) - rank(other));
}

function bodyPaths(typed: string): Suggestion[] {
  const dot = typed.lastIndexOf('.');
  const { path, unknown } = followBodyPath(typed.slice(0, dot));
  if (unknown !== undefined) return [];
  return matching(
    typed.slice(dot + 1),
    [...path.children.values()]
      .map(({ name, types, children }) => ({
        label: name.slice(path.name.length + 1),
        insert: name + (children.size > 0 ? '.' : ' '),
        help: children.size > 0 ? 'has fields' : [...types].join(' or '),
      }))
      .sort((one, other) => one.label.localeCompare(other.label)),
  );
}

function termStarts(typed: string, { recordPaths, ...seen }: SeenValues): Suggestion[] {
  if (isBodyPath(typed)) return bodyPaths(typed);
  const fields = matching(typed, [
    ...FIELDS.map(({ name, help }) => ({ label: name, insert: `${name} `, help })),
    { label: 'body.', insert: 'body.', help: 'Any field of a message, such as body.Brokers.Port' },
    ...RECORD_PATHS.map(({ prefix, help }) => ({ label: prefix, insert: prefix, help })),
    ...recordPaths.map((path) => ({
      label: path,
      insert: `${filterValue(path)} `,
      help: 'Seen in a record',
    })),
  ]);
  if (typed.length < 2) return fields;
  // People think of the value first: "Meta" leads to `api == Metadata`.
  const known = { ...seen, api: API_NAMES, error: ERROR_NAMES, label: LABEL_NAMES };
  const whole = Object.entries(known).flatMap(([field, values]) =>
    (Array.isArray(values) ? values : [...values.numbers.keys()]).map((value) => ({
      label: value,
      insert: `${field} == ${filterValue(value)} `,
      help: '',
    })),
  );
  return [...fields, ...matching(typed, whole).map((each) => ({ ...each, label: each.insert.trim() }))];
}

function values(field: FilterField | undefined, typed: string, seen: SeenValues, end: string): Suggestion[] {
  const fromCapture = SEEN_FIELDS.find((name) => name === field?.name);
  const all = fromCapture ? seen[fromCapture] : (field?.values ?? []);
  return matching(
    typed,
    all.map((value) => ({ label: value, insert: filterValue(value) + end, help: '' })),
  );
}

function suggest(before: Lexeme[], typed: string, seen: SeenValues): Suggestion[] {
  const signs = before.map(signOf);
  const last = before.at(-1);
  const brace = signs.lastIndexOf('{');
  if (brace > signs.lastIndexOf('}'))
    return values(fieldOf(before[brace - (signs[brace - 2] === '!' ? 3 : 2)]), typed, seen, '');
  if (!last || ['&&', '||', '!', '('].includes(signOf(last) ?? '')) return termStarts(typed, seen);
  if (signOf(last) === 'in') return [];
  if (operatorOf(last)) return values(fieldOf(before.at(-2)), typed, seen, ' ');
  const field = operatorOf(before.at(-2)) ? undefined : fieldOf(last);
  if (!field) return matching(typed, JOINS);
  const operators = field.operators.map((operator) => ({
    label: operator,
    insert: operator === 'in' ? 'in {' : `${operator} `,
    help: OPERATOR_HELP[operator],
  }));
  return matching(typed, field.name === 'error' ? [...operators, ...JOINS] : operators);
}

/** What may stand at the caret. */
export function completeFilter(text: string, caret: number, seen: SeenValues): Completion {
  const tokens = tokenize(text).filter(({ start }) => start < caret);
  const last = tokens.at(-1);
  const typing = last && last.end >= caret && last.kind !== 'sign' ? tokens.pop() : undefined;
  const { start, end } = typing ?? { start: caret, end: caret };
  const typed = tokenize(text.slice(start, caret))[0]?.text ?? '';
  const suggestions = suggest(tokens, typed, seen).slice(0, MAX_SUGGESTIONS);
  // A whole field name still lacks its comparison, unless it is `error`.
  const finishes = ({ label, help }: Suggestion): boolean =>
    typing ? plainName(label) === plainName(typed) && (help === '' || label === 'error') : label === '&&';
  return {
    unfinished: suggestions.length > 0 && text.trim() !== '' && !suggestions.some(finishes),
    start,
    // An unclosed quote runs to the end of the filter, which is not all meant as the value.
    end: typing?.kind === 'unclosed' ? caret : end,
    suggestions,
  };
}
