import { counted } from '../../../shared/format.ts';
import { hasCapture, shownCapture } from '../../state/capture.ts';
import { reportSave } from '../../state/capture-commands.ts';
import type { Command } from '../../state/command.ts';
import { engine, host } from '../../state/engine/connection.ts';
import { currentRowQuery } from '../../state/list.ts';
import { copyText, showFailure } from '../../state/messages.ts';

export const copyRecords: Command = {
  id: 'copy-records',
  title: 'Copy Matching Records as JSON Lines',
  menu: 'Edit',
  enabled: hasCapture,
  run: () =>
    engine
      .recordsJson(currentRowQuery())
      .then(
        ({ text, records }) => copyText(text, `${counted(records, 'record')} as JSON lines`),
        showFailure,
      ),
};

export const exportRecords: Command = {
  id: 'export-records',
  title: 'Export Matching Records as JSON Lines…',
  menu: 'File',
  enabled: hasCapture,
  run: async () =>
    reportSave(await host.chooseAndExportRecords(currentRowQuery(), shownCapture()), 'Records exported'),
};
