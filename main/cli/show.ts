import { requireFilter } from '../../shared/filter/parse.ts';
import { unsearchedSentences } from '../../shared/records/unsearched.ts';
import type { Capture } from '../capture/capture.ts';
import { analysersForRows } from '../capture/fetch-sessions.ts';
import type { ConfigFlags, PipeFlags } from './flags.ts';
import { loadCapture } from './load.ts';
import { print, printMessage } from './output.ts';
import type { FormatFlags, RegistryFlags } from './schema-flags.ts';
import { printRegistryProblem, readSchemaFlags } from './schemas.ts';
import { ShownRows } from './shown-rows.ts';

export interface ShowFlags extends ConfigFlags, RegistryFlags, FormatFlags, PipeFlags {
  json?: boolean;
  filter?: string;
  records?: boolean;
}

export async function show(file: string, flags: ShowFlags): Promise<void> {
  // A bad filter is refused before a large file is read.
  const filter = requireFilter(flags.filter ?? '');
  // A record's offset, error and transaction are in the frames around it.
  const onlyFor = flags.records || filter.readsRecords ? undefined : filter;
  const schemas = await readSchemaFlags(flags);
  const records = flags.records ? (await import('./record-lines.ts')).recordLines : undefined;
  let shown: ShownRows | undefined;
  const printRows = async (capture: Capture, live: boolean): Promise<ShownRows> => {
    shown ??= new ShownRows(capture, { ...flags, records });
    const end = live ? shown.settledEnd() : capture.index.rows;
    await schemas.applyTo(capture);
    await print(shown.lines(end));
    return shown;
  };
  const capture = await loadCapture(file, flags, {
    analysers: analysersForRows(filter),
    onlyFor,
    whileLive: async (growing) => void (await printRows(growing, true)),
  });
  const { count, unsearched } = await printRows(capture, false);
  printRegistryProblem(capture);
  await schemas.close();
  if (count === 0)
    printMessage(capture.index.rows === 0 ? 'The capture holds no traffic.' : 'No frame matches the filter.');
  unsearchedSentences(unsearched).forEach(printMessage);
}
