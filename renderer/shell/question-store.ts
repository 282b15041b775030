import { create } from 'zustand';
import { ORDER_LAPSED } from '../../shared/api/named-capture.ts';
import { onOtherCapture } from '../capture/store.ts';
import { showError } from './toast-store.ts';

interface Question {
  title: string;
  detail: string;
  /** Beside Cancel. The last is the primary one. */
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
