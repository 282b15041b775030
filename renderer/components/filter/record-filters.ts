// "Filter by this" for a record.
import type { RecordPlace } from '../../../shared/api/record-list.ts';
import type { FilterTerm } from '../../../shared/describe/rows.ts';
import { engine } from '../../state/engine/connection.ts';
import { showNote } from '../../state/messages.ts';
import { useSelectedRecord } from '../../state/records.ts';
import { offerFilters, type Point } from './filter-by-this.ts';

/** The column's own field comes first, with the paths below it. */
export async function offerRecordFilters(
  { row, line }: RecordPlace,
  point: Point,
  column = 'key',
): Promise<void> {
  const { terms = [] } = (await engine.foundRecord({ row, line })) ?? {};
  const rank = ({ field }: FilterTerm): number => (field.replace('"', '').startsWith(column) ? 0 : 1);
  offerFilters(
    terms.sort((one, other) => rank(one) - rank(other)),
    point,
  );
}

export async function offerSelectedRecordFilters(point: Point): Promise<void> {
  const { place } = useSelectedRecord.getState();
  if (place) await offerRecordFilters(place, point);
  else showNote('Select a record first');
}
