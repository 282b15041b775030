// What the window tells or asks the user: one toast and one question at a time. app/messages.tsx draws them.
import { create } from 'zustand';
import { type NamedCapture, named, ORDER_LAPSED } from '../../shared/api/named-capture.ts';
import { messageOf } from '../ui/text.ts';
import { onOtherCapture, shownCapture } from './capture.ts';
import { engine, host } from './engine/connection.ts';

const DONE_SHOWN_MS = 2500;

interface Toast {
  kind: 'done' | 'note' | 'warning' | 'error';
  message: string;
  /** The capture that was open when an error came. */
  capture?: NamedCapture;
}

export const useToast = create<{ toast: Toast | null }>(() => ({ toast: null }));

export function dismissToast(): void {
  useToast.setState({ toast: null });
}

/** Stays until it is dismissed or replaced, or another capture opens. */
export function showError(message: string): void {
  const toast: Toast = { kind: 'error', message };
  useToast.setState({ toast });
  // The window's status lags, so this error may be about a capture that is not shown yet.
  engine.nextStatus(-1).then(
    ({ capture }) => Object.assign(toast, { capture: named(capture) }),
    () => {},
  );
}

export function dismissError(): void {
  if (useToast.getState().toast?.kind === 'error') dismissToast();
}

onOtherCapture(() => {
  const capture = useToast.getState().toast?.capture;
  if (capture !== undefined && capture !== shownCapture()) dismissToast();
});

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

/** Says that a file was written. With a warning, it stays until it is dismissed or replaced. */
export function showWritten(done: string, warning: string | undefined): void {
  if (warning) useToast.setState({ toast: { kind: 'warning', message: `${done}. ${warning}` } });
  else showDone(done);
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

interface Question {
  title: string;
  detail: string;
  /** The buttons beside Cancel. The last is the primary one. */
  choices: string[];
}

interface OpenQuestion extends Question {
  answer(choice: string | null): void;
}

export const useQuestion = create<{ question: OpenQuestion | null }>(() => ({ question: null }));

onOtherCapture(() => {
  const { question } = useQuestion.getState();
  question?.answer(null);
  if (question) showError(ORDER_LAPSED);
});

/** Resolves to the choice, or to null when the user cancels or the capture goes. */
export function askQuestion(question: Question): Promise<string | null> {
  // A file may be dropped while a question is open.
  useQuestion.getState().question?.answer(null);
  return new Promise((resolve) => {
    const answer = (choice: string | null): void => {
      useQuestion.setState({ question: null });
      resolve(choice);
    };
    useQuestion.setState({ question: { ...question, answer } });
  });
}
