import './widgets.css';
import { type ReactNode, type RefObject, useEffect, useId, useRef } from 'react';
import { createPortal } from 'react-dom';
import { create } from 'zustand';

interface DialogProps {
  title: string;
  /** Called on Escape. The dialog is open for as long as it is rendered. */
  onClose(): void;
  actions: ReactNode;
  /** It is wide, and its content may scroll between the title and the actions. */
  withForm?: boolean;
  children: ReactNode;
}

/** The open modal dialogs, the topmost last. */
const useModals = create<HTMLDialogElement[]>(() => []);

/** A modal dialog makes all else inert, so what must stay usable moves into the topmost one. */
export function InTopModal({ children }: { children: ReactNode }): ReactNode {
  const top = useModals((modals) => modals.at(-1));
  return top ? createPortal(children, top) : children;
}

/** For a dialog element that is modal while it is mounted, and then hands the focus back. */
export function useModal(): RefObject<HTMLDialogElement | null> {
  const element = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    const dialog = element.current;
    if (!dialog) return;
    dialog.showModal();
    useModals.setState((modals) => [...modals, dialog], true);
    return () => {
      useModals.setState((modals) => modals.filter((other) => other !== dialog), true);
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return element;
}

export function Dialog({ title, onClose, actions, withForm, children }: DialogProps): ReactNode {
  const element = useModal();
  const titleId = useId();
  return (
    <dialog
      ref={element}
      className={withForm ? 'dialog with-form' : 'dialog'}
      aria-labelledby={titleId}
      onClose={onClose}
    >
      <h2 id={titleId}>{title}</h2>
      {children}
      <div className="dialog-actions">{actions}</div>
    </dialog>
  );
}
