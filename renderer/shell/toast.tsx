import { Check, CircleAlert, Info, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { printable } from '../../shared/format.ts';
import { Button } from '../widgets/button.tsx';
import { Floating } from '../widgets/floating.tsx';
import { dismissToast, useToast } from './toast-store.ts';

export function Toast(): ReactNode {
  const { toast } = useToast();
  return (
    <div role="status">
      {toast && toast.kind !== 'error' && (
        <Floating key={toast.message} className="toast">
          {toast.kind === 'done' ? <Check className="tone-ok" /> : <Info className="muted" />}{' '}
          {printable(toast.message)}
        </Floating>
      )}
      {toast?.kind === 'error' && (
        <Floating key={toast.message} className="toast toast-error" role="alert">
          <CircleAlert className="tone-error" /> {printable(toast.message)}
          <Button look="quiet" aria-label="Dismiss" onClick={dismissToast}>
            <X />
          </Button>
        </Floating>
      )}
    </div>
  );
}
