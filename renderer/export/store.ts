import { create } from 'zustand';
import type { ExportForm } from '../../shared/api/export.ts';

interface ExportChoices {
  open: boolean;
  form: ExportForm;
  anonymize: boolean;
}

/** The choices last from one export to the next. */
export const useExport = create<ExportChoices>(() => ({ open: false, form: 'md', anonymize: false }));
