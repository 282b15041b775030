import './widgets.css';
import type { ReactNode } from 'react';

export type Tone = 'neutral' | 'accent' | 'ok' | 'warning' | 'error' | 'raw';

export function Badge(props: { tone: Tone; hint?: string; children: ReactNode }): ReactNode {
  return (
    <span className={`badge badge-${props.tone}`} title={props.hint}>
      {props.children}
    </span>
  );
}
