import { offerFilters, type Point } from '../../../components/filter/filter-by-this.ts';
import { engine } from '../../../state/engine/connection.ts';
import { useSelection } from '../../../state/selection.ts';
import { trailToPath } from './field-nodes.ts';

/** The filter field for each field of a frame that lies outside its body. */
const HEADER_FIELDS: Record<string, string> = {
  Size: 'size',
  'Header.RequestApiKey': 'api',
  'Header.RequestApiVersion': 'version',
  'Header.CorrelationId': 'correlation',
  'Header.ClientId': 'client',
};

/** For a field of the selected frame. Filters see a frame as it was received. */
export async function offerFieldFilters(path: string, point: Point): Promise<void> {
  const { row } = useSelection.getState();
  const frame = row === null ? null : await engine.rowDetail(row);
  const node = frame?.kind === 'frame' ? trailToPath(frame.received.fields, path).at(-1) : undefined;
  if (!frame || !node) return offerFilters([], point);
  const header = HEADER_FIELDS[path];
  const terms = header
    ? (await engine.rowTerms(frame.row)).filter(({ field }) => field === header)
    : await engine.fieldTerms(frame.row, node.start, node.end);
  offerFilters(terms, point);
}
