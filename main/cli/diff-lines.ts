import { jsonLine } from '../../shared/describe/json.ts';
import type { Diff, DiffCell, DiffField, DiffHeading } from '../../shared/diff/result.ts';
import { verdictLine } from '../../shared/diff/verdict.ts';
import { printable } from '../../shared/format.ts';
import { styled } from './output.ts';

/** A step that differs as a whole has an empty path. */
export function* diffJsonLines({ steps }: Diff): Generator<string> {
  const type = 'difference';
  for (const { name: step, own, parts, left, right, fields } of steps) {
    const value = ({ text, tone }: DiffCell): string | null => (tone === 'absent' ? null : text);
    if (own === 'different')
      yield jsonLine({
        type,
        step,
        path: '',
        left: value(left),
        right: value(right),
        outcomesPart: parts || undefined,
      });
    for (const { path, values, direction, note } of fields)
      if (values) yield jsonLine({ type, step, path, left: values[0], right: values[1], direction, note });
  }
}

function* sides(indent: string, left: string | null, right: string | null): Generator<string> {
  yield styled('cyan', `${indent}< ${left ?? 'absent'}`);
  yield styled('magenta', `${indent}> ${right ?? 'absent'}`);
}

function* fieldLines({ path, state, note, left, right }: DiffField): Generator<string> {
  if (state === 'unknown') yield `    ${path}: unknown (${note ?? 'masked or not kept'})`;
  if (state === 'same' && note) yield `    ${path}: ${note}`;
  if (state !== 'different') return;
  yield `    ${path}${note ? ` (${printable(note)})` : ''}`;
  yield* sides('      ', left, right);
}

export function* diffLines(diff: Diff, leftName: string, rightName: string): Generator<string> {
  const heading = (name: string, { title, outcome }: DiffHeading): string =>
    `${printable(name)}: ${title}${outcome ? `, ${outcome}` : ''}`;
  yield* sides('', heading(leftName, diff.left), heading(rightName, diff.right));
  yield '';
  for (const { name, own, parts, left, right, fields } of diff.steps) {
    const differs = own === 'different' || fields.some(({ state }) => state === 'different');
    const unknown =
      own === 'unknown' || (fields.length > 0 && fields.every(({ state }) => state === 'unknown'));
    if (parts) yield styled(['bold', 'red'], `! ${name}: the outcomes part here`);
    else yield differs ? styled('bold', `≠ ${name}`) : `${unknown ? '?' : '='} ${name}`;
    if (own === 'different' || own === 'unknown') yield* sides('      ', left.text, right.text);
    for (const field of fields) yield* fieldLines(field);
  }
  yield '';
  yield verdictLine(diff);
}
