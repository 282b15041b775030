// Exports a capture as a report, a `.kaftap` file or a pcapng. The *selection* is the rows that the user chose,
// which the API calls the *part*. The *redactor* removes records, and shortens or replaces names. Entries pass
// through it into a pcapng or a temporary copy of the capture, from which the other forms are written.
import { type ExportRequest, isReport } from '../../shared/api/export.ts';
import { PcapngExporter } from '../../shared/pcap/exporter.ts';
import { toHtml } from '../../shared/report/html.ts';
import { toMarkdown } from '../../shared/report/markdown.ts';
import type { Capture } from '../capture/capture.ts';
import type { LogTarget } from '../capture/log-writer.ts';
import { saveLog } from '../capture/save.ts';
import { writeWholeFile } from '../capture/whole-file.ts';
import { type CopyOptions, copySelection, type ExportContext, withCopy } from './copy.ts';
import { Redactor } from './redactor.ts';
import { buildReport } from './report.ts';
import { RowSelection } from './selection.ts';

function writePcapng(selection: RowSelection, target: LogTarget, options: CopyOptions): Promise<void> {
  return writeWholeFile(target, async (write) => {
    const packets: Uint8Array[] = [];
    const flush = async (): Promise<void> => write(Buffer.concat(packets.splice(0)));
    await copySelection(selection, new PcapngExporter((packet) => packets.push(packet)), options, flush);
    await flush();
  });
}

/** Returns the selection that was written, and the redactor, which knows what was removed. */
export async function exportCapture(
  capture: Capture,
  { form, part: wanted, ...choices }: ExportRequest,
  target: LogTarget,
  context: ExportContext,
): Promise<{ selection: RowSelection; redactor: Redactor }> {
  const selection = await RowSelection.choose(capture, wanted, context.signal);
  const redactor = await Redactor.prepare(selection, choices, context.signal);
  const options = { ...context, redactor };
  if (isReport(form)) {
    const render = form === 'md' ? toMarkdown : toHtml;
    await writeWholeFile(target, async (write) => write(render(await buildReport(selection, options))));
  } else if (form === 'pcapng') {
    await writePcapng(selection, target, options);
  } else {
    await withCopy(selection, options, (copy) => saveLog(copy, target, context.signal));
  }
  return { selection, redactor };
}
