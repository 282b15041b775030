import './output-pane.css';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { useCapture } from '../../state/capture.ts';
import { engine } from '../../state/engine/connection.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { FieldError } from '../../ui/field.tsx';

const REFRESH_MS = 300;
const NEAR_END_PX = 24;

const askOutput = (): ReturnType<typeof engine.runOutput> => engine.runOutput();

/** What the command has printed. It follows the end until the user scrolls away. */
export function OutputPane(): ReactNode {
  const answer = useAnswer(askOutput, { afterMs: REFRESH_MS });
  const running = useCapture(({ capture }) => capture?.run?.running);
  const output = answer.state === 'ready' ? answer.value : undefined;
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  });
  return (
    <div className="column output-pane">
      <header>
        <h2 className="section-title">Output</h2>
        <span className="clipped muted">
          {output?.cut && 'Only the end is kept. '}Not saved with the capture. Secrets are masked where Kaftap
          can tell them.
        </span>
      </header>
      <section
        ref={scroller}
        aria-label="Output"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll only what can take the focus
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
        }}
      >
        {answer.state === 'failed' && <FieldError message={answer.message} />}
        {output?.text === '' && (
          <p className="muted">{running ? 'Nothing yet.' : 'The command printed nothing.'}</p>
        )}
        <pre className="mono">{output?.text}</pre>
      </section>
    </div>
  );
}
