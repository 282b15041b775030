import { brokerOf } from '../diagnosis/history.ts';
import { counted, printable } from '../format.ts';
import { apiName } from '../protocol/schemas.ts';
import { UserError } from '../user-error.ts';
import { type Content, FieldComparer } from './fields.ts';
import type { Diff, DiffCell } from './result.ts';
import type { Connection } from './source.ts';

function offerOf({ history }: Connection): { content: Content; cell: DiffCell } {
  if (!history.versions)
    throw new UserError(`No broker listed its versions on connection ${history.connection}`);
  const { offered, row } = history.versions;
  const ranges = [...offered].map(([key, { min, max }]) => [apiName(key), `${min}..${max}`]);
  return {
    content: { struct: Object.fromEntries(ranges) },
    cell: { text: counted(offered.size, 'API'), tone: 'plain', row },
  };
}

/** The brokers' own ranges, before any cap. */
export function compareVersions(left: Connection, right: Connection): Diff {
  const comparer = new FieldComparer();
  const [one, other] = [offerOf(left), offerOf(right)];
  const fields = comparer.compare(one.content, other.content, () => false);
  const heading = ({ history }: Connection): Diff['left'] => ({
    title: printable(brokerOf(history)),
    outcome: null,
  });
  return {
    left: heading(left),
    right: heading(right),
    steps: [{ name: 'ApiVersions', left: one.cell, right: other.cell, own: 'same', parts: false, fields }],
    differences: comparer.differences,
    notes: comparer.notes,
  };
}
