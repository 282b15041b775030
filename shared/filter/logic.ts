// `!`, `&&` and `||`, for rows and for the records in them.
import { anyOf } from './comparisons.ts';
import type { FilterSource, Narrow, RecordTest, Term } from './source.ts';

function everyOf<Value>(tests: ((value: Value) => boolean)[]): (value: Value) => boolean {
  return (value) => {
    for (const test of tests) if (!test(value)) return false;
    return true;
  };
}

export function narrowOf(term: Term, source: FilterSource): Narrow {
  return term.narrow?.(source) ?? term.bind(source);
}

export function negated(term: Term): Term {
  return {
    decodes: term.decodes,
    readsRecords: term.readsRecords,
    bind(source, negatedAbove) {
      const test = term.bind(source, !negatedAbove);
      return (row) => !test(row);
    },
    narrow(source) {
      const narrow = narrowOf(term, source);
      return (row) => {
        const rest = narrow(row);
        return typeof rest === 'boolean' ? !rest : (record) => !rest(record);
      };
    },
  };
}

/** Terms that the index can answer go first, so that a frame is decoded only if they do not decide the result. */
export function joined(sign: '&&' | '||', terms: Term[]): Term {
  if (terms.length === 1 && terms[0]) return terms[0];
  const cheapFirst = terms.toSorted((one, other) => Number(one.decodes) - Number(other.decodes));
  const [join, decisive] = sign === '||' ? [anyOf, true] : [everyOf, false];
  return {
    decodes: terms.some(({ decodes }) => decodes),
    readsRecords: terms.some(({ readsRecords }) => readsRecords),
    apis: sign === '&&' ? terms.find(({ apis }) => apis)?.apis : undefined,
    topics: sign === '&&' ? terms.find(({ topics }) => topics)?.topics : undefined,
    needsError: sign === '&&' && terms.some(({ needsError }) => needsError),
    bind: (source, negatedAbove) => join(cheapFirst.map(({ bind }) => bind(source, negatedAbove))),
    narrow(source) {
      const narrows = cheapFirst.map((term) => narrowOf(term, source));
      return (row) => {
        const tests: RecordTest[] = [];
        for (const narrow of narrows) {
          const rest = narrow(row);
          if (rest === decisive) return decisive;
          if (typeof rest !== 'boolean') tests.push(rest);
        }
        return tests.length === 0 ? !decisive : join(tests);
      };
    },
  };
}
