import './widgets.css';
import type { ReactNode } from 'react';
import { printable } from '../../shared/format.ts';

const MAX_LENGTH = 4000;

/** A sentence whose `backticks` mark code. Nothing else in it is markup. */
export function Prose({ text }: { text: string }): ReactNode {
  return printable(text, MAX_LENGTH)
    .split(/`([^`]+)`/)
    .map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : (
        <code key={index} className="prose-code">
          {part}
        </code>
      ),
    );
}
