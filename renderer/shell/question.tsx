import type { ReactNode } from 'react';
import { Button } from '../widgets/button.tsx';
import { Dialog } from '../widgets/dialog.tsx';
import { useQuestion } from './question-store.ts';

export function Question(): ReactNode {
  const { question } = useQuestion();
  if (!question) return null;
  const { title, detail, choices, answer } = question;
  const actions = (
    <>
      <Button onClick={() => answer(null)}>Cancel</Button>
      {choices.map((choice) => (
        <Button
          key={choice}
          look={choice === choices.at(-1) ? 'primary' : 'plain'}
          onClick={() => answer(choice)}
        >
          {choice}
        </Button>
      ))}
    </>
  );
  return (
    <Dialog title={title} onClose={() => answer(null)} actions={actions}>
      <p>{detail}</p>
    </Dialog>
  );
}
