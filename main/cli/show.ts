import { LABEL } from '../../shared/capture/frame.ts';
import { requireFilter } from '../../shared/filter/parse.ts';
import { unsearchedSentences } from '../../shared/records/unsearched.ts';
import { CaptureFilter } from '../capture/capture-filter.ts';
import { analysersForRows } from '../capture/fetch-sessions.ts';
import type { ConfigFlags, KeyLogFlags } from './flags.ts';
import { loadCapture } from './load.ts';
import { type Line, print, printMessage } from './output.ts';
import type { recordLines } from './record-lines.ts';
import { headerLine, openingLines, rowLines } from './row-lines.ts';
import type { FormatFlags, RegistryFlags } from './schema-flags.ts';
import { readSchemaFlags } from './schemas.ts';

export interface ShowFlags extends ConfigFlags, RegistryFlags, FormatFlags, KeyLogFlags {
  json?: boolean;
  filter?: string;
  records?: boolean;
}

interface ShownCounts {
  rows: number;
  withoutRecords: number;
}

function* lines(
  search: CaptureFilter,
  { json = false, filter = '' }: ShowFlags,
  records: typeof recordLines | undefined,
  tally: ShownCounts,
): Generator<Line> {
  const { capture } = search;
  const unfiltered = filter.trim() === '';
  for (let row = 0; row < capture.index.rows; row++) {
    if (!search.passes(row)) continue;
    if (tally.rows++ === 0 && !json) yield headerLine();
    if (unfiltered) yield* openingLines(capture, row, json);
    yield* rowLines(capture, row, json);
    if (!records) continue;
    yield* records(search, row, json);
    if ((capture.index.labels[row] ?? 0) & LABEL['records-dropped']) tally.withoutRecords++;
  }
}

export async function show(file: string, flags: ShowFlags): Promise<void> {
  // A bad filter is refused before a large file is read.
  const filter = requireFilter(flags.filter ?? '');
  // A record's offset, error and transaction are in the frames around it.
  const onlyFor = flags.records || filter.readsRecords ? undefined : filter;
  const schemas = await readSchemaFlags(flags);
  const capture = await loadCapture(file, flags, { analysers: analysersForRows(filter), onlyFor });
  await schemas.applyTo(capture);
  const tally = { rows: 0, withoutRecords: 0 };
  const records = flags.records ? (await import('./record-lines.ts')).recordLines : undefined;
  const search = new CaptureFilter(capture, { filter: flags.filter });
  await print(lines(search, flags, records, tally));
  await schemas.close();
  if (tally.rows === 0)
    printMessage(capture.index.rows === 0 ? 'The capture holds no traffic.' : 'No frame matches the filter.');
  const { unsearched } = search;
  unsearchedSentences({ ...unsearched, notKept: unsearched.notKept + tally.withoutRecords }).forEach(
    printMessage,
  );
}
