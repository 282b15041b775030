import type { RowQuery } from './rows.ts';

/** Each form is also the ending of its file's name. */
export const EXPORT_FORMS = ['md', 'html', 'kaftap', 'pcapng'] as const;
export type ExportForm = (typeof EXPORT_FORMS)[number];

/** The empty part is the whole capture. */
export type ExportPart = Pick<RowQuery, 'connection' | 'client' | 'filter'>;

export interface ExportRequest {
  form: ExportForm;
  part: ExportPart;
  anonymize: boolean;
}

export interface ExportedName {
  kind: 'user' | 'host' | 'client' | 'topic' | 'group';
  name: string;
  /** What leaves in the name's place; null when the name itself does. */
  standIn: string | null;
}

/** What an export would hold. All its text is printable. */
export interface ExportPreview {
  connections: number;
  frames: number;
  /** Whether the keys, values and headers of records would leave. */
  records: boolean;
  names: ExportedName[];
  /** False when the part is too large for all its names to be listed. */
  allNames: boolean;
  /** A report as Markdown, or the first rows of a capture. */
  text: string;
}

export function isReport(form: ExportForm): form is 'md' | 'html' {
  return form === 'md' || form === 'html';
}
