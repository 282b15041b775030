import type { RowQuery } from '../describe/rows.ts';
import type { Finding } from '../diagnosis/findings.ts';
import { UserError } from '../user-error.ts';

/** Each form is also the ending of its file's name. */
export const EXPORT_FORMS = ['md', 'html', 'kaftap', 'pcapng'] as const;
export type ExportForm = (typeof EXPORT_FORMS)[number];

/** Which rows to export. Without any member, the whole capture. */
export type ExportPart = Pick<RowQuery, 'connection' | 'client' | 'filter'>;

export interface ExportChoices {
  anonymize: boolean;
  /** Keeps the keys, values and headers of records. A report never holds them. */
  records?: boolean;
  /** Keeps whole the user names that no broker confirmed. */
  keepUsers?: boolean;
}

export interface ExportRequest extends ExportChoices {
  form: ExportForm;
  part: ExportPart;
}

export function refuseConflicts({ anonymize, records, keepUsers }: ExportChoices): void {
  if (anonymize && records)
    throw new UserError('--anonymize cannot go with --records: names inside records cannot be replaced');
  if (anonymize && keepUsers)
    throw new UserError('--anonymize cannot go with --keep-users: it replaces every user name');
}

/** Identifies a finding, however it is worded. */
export type FindingPlace = Pick<Finding, 'rule' | 'connections' | 'frames'>;

/** A finding as it may go to another person, and the sentence that says how it differs. */
export interface SharedFinding {
  finding: Finding;
  note: string;
}

export interface ExportedName {
  kind: 'user' | 'host' | 'client' | 'topic' | 'group';
  name: string;
  /** What the export has in place of the name; null if it keeps the name. */
  standIn: string | null;
}

/** What an export would hold. All its text is printable. */
export interface ExportPreview {
  connections: number;
  frames: number;
  /** Whether the export would hold the keys, values and headers of records. */
  records: boolean;
  /** What happens to user names that no broker confirmed; null if there are none, or all names are stand-ins. */
  unconfirmedUsers: 'shortened' | 'kept' | null;
  names: ExportedName[];
  /** False when the part is too large for all its names to be listed. */
  allNames: boolean;
  /** A report as Markdown, or the first rows of a capture. */
  text: string;
}

export function isReport(form: ExportForm): form is 'md' | 'html' {
  return form === 'md' || form === 'html';
}
