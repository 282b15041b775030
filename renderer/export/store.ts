import { create } from 'zustand';
import type { ExportChoices, ExportForm } from '../../shared/api/export.ts';

interface ExportState extends Required<ExportChoices> {
  open: boolean;
  form: ExportForm;
}

/** The form and Anonymize last from one export to the next. What may leak is asked for each time. */
export const useExport = create<ExportState>(() => ({
  open: false,
  form: 'md',
  anonymize: false,
  records: false,
  keepUsers: false,
}));
