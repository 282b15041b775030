import { create } from 'zustand';
import { ORDER_LAPSED } from '../../../shared/api/named-capture.ts';
import type { RunRequest } from '../../../shared/api/run.ts';
import { TLS_FILE_NAMES } from '../../../shared/api/tls-files.ts';
import { UserError } from '../../../shared/user-error.ts';
import { host } from '../engine/connection.ts';
import { dismissToast, showError } from '../messages.ts';
import { useStart } from './proxy-form.ts';
import { forgetPasswords, readTlsFiles, tlsOptions } from './tls-form.ts';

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

async function withTls(request: RunRequest): Promise<RunRequest> {
  if (request.kind !== 'command' || !request.target?.trim()) return request;
  return { ...request, tls: { options: tlsOptions(), files: await readTlsFiles() } };
}

export async function startRun(request: RunRequest): Promise<void> {
  useRunForm.setState({ starting: true, refusal: null });
  useStart.setState({ refusal: null });
  dismissToast();
  try {
    const outcome = await host.askAndRun(await withTls(request), null);
    if (outcome?.ok) forgetPasswords();
    if (outcome?.ok === false) throw new UserError(outcome.message, outcome.option);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const refusal = { message: error.message, option: error.option };
    // The start screen, which shows refusals, gives way to the capture that came first.
    if (refusal.message === ORDER_LAPSED) showError(ORDER_LAPSED);
    else if ([...TLS_FILE_NAMES, 'passwords'].includes(refusal.option ?? '')) useStart.setState({ refusal });
    else useRunForm.setState({ refusal });
  } finally {
    useRunForm.setState({ starting: false });
  }
}
