import { Anonymizer } from '../../shared/anonymize/anonymizer.ts';
import { shortenName } from '../../shared/anonymize/shorten-users.ts';
import {
  type ExportedName,
  type ExportPreview,
  type ExportRequest,
  isReport,
} from '../../shared/api/export.ts';
import { LABEL } from '../../shared/capture/frame.ts';
import { counted, printable } from '../../shared/format.ts';
import { carriesRecords } from '../../shared/records/drop-records.ts';
import { rowCells } from '../../shared/report/compose.ts';
import { toMarkdown } from '../../shared/report/markdown.ts';
import type { Capture } from '../capture/capture.ts';
import { ROW } from '../capture/row-index.ts';
import { rowAt } from '../capture/rows.ts';
import { type CopyOptions, type ExportContext, withCopy } from './copy.ts';
import { Redactor } from './redactor.ts';
import { buildReport } from './report.ts';
import { RowSelection } from './selection.ts';

const SHOWN_FRAMES = 100;
const SEARCHED_FRAMES = 20_000;
const SHOWN_NAMES = 200;

async function namesIn(selection: RowSelection, { signal, redactor }: CopyOptions): Promise<ExportedName[]> {
  const finder = new Anonymizer();
  let frames = 0;
  await selection.walk(signal, (entry, taken) => {
    if (taken) finder.learn(entry);
    if (taken && !('type' in entry)) frames++;
    return frames < SEARCHED_FRAMES;
  });
  const replaced = (kind: ExportedName['kind'], name: string): string | null => {
    if (redactor.anonymizer) return redactor.anonymizer.standIns.of(kind, name);
    const short = redactor.shortNames ? shortenName(kind, name, redactor.shortNames) : name;
    return short === name ? null : printable(short, 200);
  };
  return finder.standIns
    .list()
    .flatMap(({ kind, original }) =>
      kind === 'value' ? [] : { kind, name: printable(original, 200), standIn: replaced(kind, original) },
    );
}

function holdsRecords({ capture: { index }, taken }: RowSelection): boolean {
  return taken.some((isTaken, row) => {
    const direction = index.has(row, ROW.response) ? 'response' : 'request';
    const dropped = (index.labels[row] ?? 0) & (LABEL['records-dropped'] | LABEL['not-kept']);
    return isTaken && !dropped && carriesRecords({ apiKey: index.apiKey[row] ?? -1, direction });
  });
}

function firstRows(selection: RowSelection, options: CopyOptions): Promise<string> {
  return withCopy(selection, { ...options, maxFrames: SHOWN_FRAMES }, (copy) => {
    const rows = Array.from(
      { length: Math.min(copy.index.rows, 2 * SHOWN_FRAMES) },
      (_, row) => rowAt(copy, row) ?? [],
    ).flat();
    const lines = rows
      .map((row) => rowCells(row, false))
      .map(
        ([id = '', , connection, what = '', , , summary]) =>
          `${id.padStart(3)}  ${connection ? `#${connection}` : '  '}  ${what.padEnd(29)}  ${summary}`,
      );
    const more = selection.frames - rows.filter(({ kind }) => kind === 'frame').length;
    return [...lines, ...(more > 0 ? [`… and ${counted(more, 'more frame')}`] : [])].join('\n');
  });
}

/** Takes the export's own steps, so that what it shows is what would be written. */
export async function previewExport(
  capture: Capture,
  { form, part: wanted, ...choices }: ExportRequest,
  context: ExportContext,
): Promise<ExportPreview> {
  const selection = await RowSelection.choose(capture, wanted, context.signal);
  const redactor = await Redactor.prepare(selection, choices, context.signal);
  const options = { ...context, redactor };
  const text = isReport(form)
    ? toMarkdown(await buildReport(selection, options))
    : await firstRows(selection, options);
  const found = await namesIn(selection, options);
  // A report shows little of the traffic, and so holds only some of its names.
  const words = text.replaceAll('\\', '');
  const names = found.filter(({ name, standIn }) => !isReport(form) || words.includes(standIn ?? name));
  return {
    connections: selection.connections.size,
    frames: selection.frames,
    records: !!choices.records && !isReport(form) && holdsRecords(selection),
    unconfirmedUsers: redactor.users,
    names: names.slice(0, SHOWN_NAMES),
    allNames: names.length <= SHOWN_NAMES && selection.frames <= SEARCHED_FRAMES,
    text,
  };
}
