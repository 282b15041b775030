import { create } from 'zustand';
import { ORDER_LAPSED } from '../../../shared/api/named-capture.ts';
import type { RunRequest } from '../../../shared/api/run.ts';
import { host } from '../engine/connection.ts';
import { dismissToast, showError } from '../messages.ts';

/** The start screen's choices that have options. */
export type Way = 'run' | 'attach' | 'proxy';

interface RunForm {
  way: Way | null;
  line: string;
  folder: string;
  target: string;
  starting: boolean;
  refusal: { message: string; option?: string } | null;
}

/** It outlives a capture, but not the page: a command line may hold a secret. */
export const useRunForm = create<RunForm>(() => ({
  way: null,
  line: '',
  folder: '',
  target: '',
  starting: false,
  refusal: null,
}));

export function editRunForm(changes: Partial<Pick<RunForm, 'way' | 'line' | 'folder' | 'target'>>): void {
  useRunForm.setState({ ...changes, refusal: null });
}

export async function startRun(request: RunRequest): Promise<void> {
  useRunForm.setState({ starting: true, refusal: null });
  dismissToast();
  try {
    const outcome = await host.askAndRun(request, null);
    if (outcome?.ok !== false) return;
    // The start screen, which shows refusals, gives way to the capture that came first.
    if (outcome.message === ORDER_LAPSED) showError(ORDER_LAPSED);
    else useRunForm.setState({ refusal: outcome });
  } finally {
    useRunForm.setState({ starting: false });
  }
}
