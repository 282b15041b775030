import { create } from 'zustand';
import { messageOf } from '../text/error-message.ts';
import { host } from '../transport/connection.ts';

const DONE_SHOWN_MS = 2500;

interface Toast {
  kind: 'done' | 'note' | 'error';
  message: string;
}

export const useToast = create<{ toast: Toast | null }>(() => ({ toast: null }));

export function dismissToast(): void {
  useToast.setState({ toast: null });
}

/** Stays until it is dismissed or replaced. */
export function showError(message: string): void {
  useToast.setState({ toast: { kind: 'error', message } });
}

export function showFailure(error: unknown): void {
  showError(messageOf(error));
}

function showBriefly(toast: Toast): void {
  useToast.setState({ toast });
  setTimeout(() => useToast.getState().toast === toast && dismissToast(), DONE_SHOWN_MS);
}

export function showDone(message: string): void {
  showBriefly({ kind: 'done', message });
}

/** Says why a command had nothing to do. */
export function showNote(message: string): void {
  showBriefly({ kind: 'note', message });
}

/** `what` completes "Copied …". */
export async function copyText(text: string, what: string): Promise<void> {
  await host.copyText(text);
  showDone(`Copied ${what}`);
}
