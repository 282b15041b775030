import type { Flaw } from '../capture/sasl-facts.ts';

const SIGNS: [Flaw['kind'], (value: string) => boolean][] = [
  ['empty', (value) => value === ''],
  ['leading-space', (value) => /^\s/.test(value)],
  ['trailing-newline', (value) => /[\r\n]$/.test(value)],
  ['trailing-space', (value) => /[^\S\r\n]$/.test(value)],
  ['quoted', (value) => /^(["'`]).*\1$|^[“‘].*[”’]$/s.test(value.trim())],
  ['unexpanded-variable', (value) => /^["']?(\$\{.+\}|\$\(.+\)|\{\{.+\}\})["']?$/s.test(value.trim())],
];

/** The marks that a shell, a template or an editor leaves on a value. */
export function findFlaws(field: Flaw['field'], value: string): Flaw[] {
  return SIGNS.filter(([, test]) => test(value)).map(([kind]) => ({ field, kind }));
}

export function someFlaws(flaws: Flaw[]): Flaw[] | undefined {
  return flaws.length > 0 ? flaws : undefined;
}
