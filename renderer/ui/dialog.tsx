import './widgets.css';
import { type ReactNode, type RefObject, useEffect, useId, useRef } from 'react';

interface DialogProps {
  title: string;
  /** Called on Escape. The dialog is open for as long as it is rendered. */
  onClose(): void;
  actions: ReactNode;
  children: ReactNode;
}

/** For a dialog element that is modal while it is mounted, and then hands the focus back. */
export function useModal(): RefObject<HTMLDialogElement | null> {
  const element = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    element.current?.showModal();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return element;
}

export function Dialog({ title, onClose, actions, children }: DialogProps): ReactNode {
  const element = useModal();
  const titleId = useId();
  return (
    <dialog ref={element} className="dialog" aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{title}</h2>
      {children}
      <div className="dialog-actions">{actions}</div>
    </dialog>
  );
}
