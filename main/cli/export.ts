import { existsSync, realpathSync } from 'node:fs';
import { extname } from 'node:path';
import {
  EXPORT_FORMS,
  type ExportForm,
  type ExportRequest,
  isReport,
  refuseConflicts,
} from '../../shared/api/export.ts';
import { requireFilter } from '../../shared/filter/parse.ts';
import { counted } from '../../shared/format.ts';
import { UserError } from '../../shared/user-error.ts';
import { analysersForRows } from '../capture/fetch-sessions.ts';
import { alreadyExists } from '../capture/log-writer.ts';
import { exportCapture } from '../export/export.ts';
import type { Redactor } from '../export/redactor.ts';
import { interruption } from './exit.ts';
import type { KeyLogFlags } from './flags.ts';
import { loadCapture } from './load.ts';
import { printMessage } from './output.ts';

export interface ExportFlags extends KeyLogFlags {
  to: string;
  filter?: string;
  connection?: string;
  anonymize?: boolean;
  records?: boolean;
  keepUsers?: boolean;
  force?: boolean;
}

function formOf(path: string): ExportForm {
  const form = EXPORT_FORMS.find((ending) => extname(path).toLowerCase() === `.${ending}`);
  if (!form) throw new UserError(`The name ${path} must end in .md, .html, .kaftap or .pcapng`, 'to');
  return form;
}

function connectionOf(typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  const number = /^#?(\d{1,9})$/.exec(typed.trim())?.[1];
  if (!number) throw new UserError(`"${typed}" is not the number of a connection`, 'connection');
  return Number(number);
}

const ABOUT_USERS = {
  shortened:
    'User names that no broker confirmed are shortened, as one may be a misplaced password. --keep-users keeps them.',
  kept: 'User names that no broker confirmed are kept whole, though one may be a misplaced password.',
};

function aboutRecords({ form, records, anonymize }: ExportRequest, redactor: Redactor): string {
  if (isReport(form)) return 'A report holds no records.';
  if (!records) return `Records are left out${anonymize ? '' : '; --records keeps them'}.`;
  return redactor.has('export-records-kept') ? 'Records are included.' : 'There were no records to include.';
}

export async function exportFile(file: string, flags: ExportFlags): Promise<void> {
  const { to, filter, records, keepUsers, anonymize = false, force = false } = flags;
  // Bad flags are refused first, before a large file is read.
  const request = {
    form: formOf(to),
    part: { filter, connection: connectionOf(flags.connection) },
    anonymize,
    records,
    keepUsers,
  };
  refuseConflicts(request);
  const term = requireFilter(filter ?? '');
  if (existsSync(to) && existsSync(file) && realpathSync(to) === realpathSync(file))
    throw new UserError(`${to} is the file being exported: choose another name`, 'to');
  if (existsSync(to) && !force) throw alreadyExists(to);

  const capture = await loadCapture(
    file,
    flags,
    isReport(request.form) ? {} : { analysers: analysersForRows(term) },
  );
  const cancel = new AbortController();
  void interruption().then(() => cancel.abort(new UserError(`Interrupted: ${to} was not written`)));
  const { selection, redactor } = await exportCapture(
    capture,
    request,
    { path: to, replace: force },
    { signal: cancel.signal },
  );
  const what = `${counted(selection.frames, 'frame')} on ${counted(selection.connections.size, 'connection')}`;
  const wrote = `Wrote ${to}: ${isReport(request.form) ? 'a report of ' : ''}${what}${anonymize ? ', anonymized' : ''}.`;
  printMessage(`${wrote} ${aboutRecords(request, redactor)}`);
  if (redactor.users) printMessage(ABOUT_USERS[redactor.users]);
}
