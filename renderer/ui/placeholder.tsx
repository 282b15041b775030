import './widgets.css';
import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { printable } from '../../shared/format.ts';

/** Fills a pane that has nothing to show, and says why. */
export function Placeholder(props: { icon?: ReactNode; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="placeholder">
      {props.icon}
      <p className="placeholder-title">{props.title}</p>
      {props.children}
    </div>
  );
}

/** Fades in late, so that a quick answer never makes it flash. */
export function Loading(): ReactNode {
  return <div className="placeholder placeholder-loading">Loading…</div>;
}

export function Failure(props: { title: string; message: string; children?: ReactNode }): ReactNode {
  return (
    <Placeholder icon={<CircleAlert className="tone-error" />} title={props.title}>
      <p role="alert">{printable(props.message)}</p>
      {props.children}
    </Placeholder>
  );
}

export type NoAnswer = { state: 'loading' } | { state: 'failed'; message: string };

/** In place of what the engine has not answered yet, or could not. `title` heads the failure. */
export function Unanswered(props: { answer: NoAnswer; title: string }): ReactNode {
  const { answer, title } = props;
  return answer.state === 'failed' ? <Failure title={title} message={answer.message} /> : <Loading />;
}
