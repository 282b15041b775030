import type { ListedRecord, RecordPlace } from '../../../shared/api/record-list.ts';
import type { RowQuery } from '../../../shared/describe/rows.ts';
import type { ListSource } from '../../components/list/list-source.ts';
import { copyValue } from '../../components/record/copy-value.ts';
import { engine } from '../../state/engine/connection.ts';
import { selectRecord, useSelectedRecord } from '../../state/records.ts';

/** How many records of the query lie before a row. Null once another record is selected. */
async function countBefore(query: RowQuery, row: number, wanted: RecordPlace): Promise<number | null> {
  const until = Math.min(row, query.until ?? row);
  while (useSelectedRecord.getState().place === wanted) {
    const { total, searched } = await engine.recordList({ ...query, until }, 0, 0);
    if (searched === 1) return total;
  }
  return null;
}

/** A binary search among the matches in the record's frame. */
async function position(query: RowQuery, place: RecordPlace): Promise<number | null> {
  let high = (await countBefore(query, place.row + 1, place)) ?? 0;
  let low = (await countBefore(query, place.row, place)) ?? high;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const [record] = (await engine.recordList(query, middle, 1)).records;
    if (record?.line === place.line) return middle;
    if (record && record.line < place.line) low = middle + 1;
    else high = middle;
  }
  return null;
}

export const RECORDS: ListSource<ListedRecord, RecordPlace> = {
  async page(query, start, count) {
    const { records, ...page } = await engine.recordList(query, start, count);
    return { ...page, rows: records };
  },
  position,
  placeOf: ({ row, line }) => ({ row, line }),
  selected: () => useSelectedRecord.getState().place,
  select: selectRecord,
  copySelected() {
    const { place } = useSelectedRecord.getState();
    return place && copyValue(place);
  },
};
