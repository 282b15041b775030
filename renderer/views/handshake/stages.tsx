import { Check, CircleHelp, Minus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Handshake, Stage } from '../../../shared/diagnosis/handshake/diagram.ts';

const STATES: Record<Stage['state'], { mark: ReactNode; word: string }> = {
  passed: { mark: <Check />, word: 'passed' },
  failed: { mark: <X />, word: 'failed' },
  'not-reached': { mark: <Minus />, word: 'not reached' },
  skipped: { mark: <Minus />, word: 'not used' },
  unknown: { mark: <CircleHelp />, word: 'unknown' },
};

export function Stages({ handshake }: { handshake: Handshake }): ReactNode {
  return (
    <>
      <h2 className="handshake-title">
        Connection #{handshake.connection}{' '}
        <span className="muted">
          {[handshake.summary, handshake.open ? 'open' : 'closed'].filter(Boolean).join(' · ')}
        </span>
      </h2>
      <ul className="stages" aria-label="Stages">
        {handshake.stages.map(({ name, state, note }) => (
          <li key={name} className={`stage-${state}`}>
            <span className="stage-name">
              {STATES[state].mark} {name}
            </span>{' '}
            {note && note !== STATES[state].word && (
              <span className="screen-reader-only">{STATES[state].word}, </span>
            )}
            <span className="stage-note">{note || STATES[state].word}</span>
          </li>
        ))}
      </ul>
    </>
  );
}
