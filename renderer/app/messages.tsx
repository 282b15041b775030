import { Check, CircleAlert, Info, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { printable } from '../../shared/format.ts';
import { dismissToast, useQuestion, useToast } from '../state/messages.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, InTopModal } from '../ui/dialog.tsx';
import { Floating } from '../ui/floating.tsx';

export function Toast(): ReactNode {
  const { toast } = useToast();
  return (
    <div role="status">
      {(toast?.kind === 'done' || toast?.kind === 'note') && (
        <Floating key={toast.message} className="toast">
          {toast.kind === 'done' ? <Check className="tone-ok" /> : <Info className="muted" />}{' '}
          {printable(toast.message)}
        </Floating>
      )}
      {(toast?.kind === 'warning' || toast?.kind === 'error') && (
        <InTopModal>
          <Floating key={toast.message} className={`toast toast-${toast.kind}`} role="alert">
            <CircleAlert className={`tone-${toast.kind}`} /> {printable(toast.message)}
            <Button look="quiet" aria-label="Dismiss" onClick={dismissToast}>
              <X />
            </Button>
          </Floating>
        </InTopModal>
      )}
    </div>
  );
}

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
