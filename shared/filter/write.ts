// Builds filters from values, which may be any text from the wire.
import { printable } from '../format.ts';
import { signOf, tokenize } from './tokens.ts';

export function stringLiteral(text: string): string {
  return `"${printable(text.replace(/["\\]/g, '\\$&'), Number.POSITIVE_INFINITY)}"`;
}

/** A value as a filter spells it: bare where that reads back the same. */
export function filterValue(value: string | number): string {
  const text = String(value);
  const bare = /^[\w.:@/-]+$/.test(text) && !signOf(tokenize(text)[0]) && text.toLowerCase() !== 'null';
  return bare ? text : stringLiteral(text);
}

export function equals(field: string, value: string | number): string {
  return `${field} == ${filterValue(value)}`;
}

/** Whether `sign` joins terms outside all parentheses. */
function joinsWith(filter: string, sign: string): boolean {
  let depth = 0;
  return tokenize(filter)
    .map(signOf)
    .some((each) => {
      if (each === '(') depth++;
      if (each === ')') depth--;
      return depth === 0 && each === sign;
    });
}

/** A filter for rows that pass all of `filters`. Blank ones are left out. */
export function allOf(...filters: string[]): string {
  const parts = filters.map((filter) => filter.trim()).filter(Boolean);
  return parts.map((part) => (parts.length > 1 && joinsWith(part, '||') ? `(${part})` : part)).join(' && ');
}

export function noneOf(filter: string): string {
  const [field, operator, ...rest] = tokenize(filter);
  if (field?.kind === 'word' && operator && signOf(operator) === '==' && rest.length === 1)
    return `${field.text} != ${filter.slice(operator.end).trim()}`;
  return `!(${filter})`;
}
