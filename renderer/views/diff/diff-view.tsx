import './diff.css';
import { ArrowLeftRight, FolderOpen, GitCompareArrows, X } from 'lucide-react';
import { type ReactNode, useCallback, useMemo } from 'react';
import type { DiffChoices, DiffQuery } from '../../../shared/diff/result.ts';
import { verdictLine } from '../../../shared/diff/verdict.ts';
import { NoFrames } from '../../components/no-frames.tsx';
import { useCapture } from '../../state/capture.ts';
import {
  closeOtherCapture,
  compareFrames,
  type DiffKind,
  openOtherCapture,
  type Sides,
  showDiff,
  suggestedSides,
  useDiff,
} from '../../state/diff.ts';
import { engine } from '../../state/engine/connection.ts';
import { useLeadingConnection } from '../../state/findings.ts';
import { checkLogin } from '../../state/forms/check-actions.ts';
import type { View } from '../../state/navigation.ts';
import { useSelection } from '../../state/selection.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox, Scroller, Toolbar } from '../../ui/controls.tsx';
import { commandHint } from '../../ui/keys.tsx';
import { Placeholder, Unanswered } from '../../ui/placeholder.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { DIFF_COMMANDS } from './commands.ts';
import { DiffTable } from './diff-table.tsx';
import { ChoicePicker, FramePicker } from './pickers.tsx';

const REFRESH_MS = 500;
const WHOLE_REFRESH_MS = 3000;

const KINDS: { id: DiffKind; title: string; noun: string }[] = [
  { id: 'connections', title: 'Connections', noun: 'connection' },
  { id: 'frames', title: 'Frames', noun: 'frame' },
  { id: 'versions', title: 'Broker versions', noun: 'broker' },
];

function Result({ query, other }: { query: DiffQuery; other: string | null }): ReactNode {
  const answer = useAnswer(
    useCallback(async () => ({ query, diff: await engine.diff(query) }), [query]),
    {
      afterMs: query.whole ? WHOLE_REFRESH_MS : REFRESH_MS,
      settled: (value) => value.query.kind === 'frames',
    },
  );
  if (answer.state !== 'ready') return <Unanswered answer={answer} title="These cannot be compared" />;
  const { diff } = answer.value;
  return (
    <Scroller label="Diff">
      <p className="diff-verdict" role="status">
        <strong className={diff.differences === 0 && !diff.blindSpots ? 'tone-ok' : undefined}>
          {verdictLine(diff)}
        </strong>{' '}
        <span className="muted">{diff.notes.join(' ')}</span>
      </p>
      <DiffTable diff={diff} query={answer.value.query} other={other} />
    </Scroller>
  );
}

function Unchosen({ kind }: { kind: DiffKind }): ReactNode {
  const recording = useCapture(({ capture }) => capture?.recording);
  const [title, advice] = {
    connections: [
      'No working login to compare with',
      'Run a client that works through Kaftap, open a capture of one, or choose any two connections above.',
    ],
    frames: [
      'Choose two frames',
      `Type their numbers above, or use “${commandHint(compareFrames)}” on each in the frame list.`,
    ],
    versions: [
      'Only one broker to compare',
      'A broker is listed once a client has asked it for its versions. A second capture may hold another.',
    ],
  }[kind];
  return (
    <Placeholder icon={<GitCompareArrows />} title={title ?? ''}>
      <p>{advice}</p>
      {kind === 'connections' && recording && (
        <Button onClick={checkLogin.run}>Try the login with a known-good client…</Button>
      )}
    </Placeholder>
  );
}

function OtherCapture({ name }: { name: string | null }): ReactNode {
  const opening = useDiff((state) => state.opening);
  return (
    <div className="toolbar-end">
      {name !== null && (
        <Button look="quiet" aria-label={`Close ${name}`} onClick={closeOtherCapture}>
          {name} <X />
        </Button>
      )}
      <Button disabled={opening} onClick={openOtherCapture}>
        <FolderOpen /> {opening ? 'Opening…' : 'Second capture…'}
      </Button>
    </div>
  );
}

function Options({ kind }: { kind: DiffKind }): ReactNode {
  const { strict, whole, showEqual } = useDiff();
  return (
    <div className="toolbar-end">
      {kind !== 'versions' && (
        <Checkbox checked={!strict} onChange={(checked) => useDiff.setState({ strict: !checked })}>
          Ignore nonces, ids and times
        </Checkbox>
      )}
      {kind === 'connections' && (
        <Checkbox checked={whole} onChange={(checked) => useDiff.setState({ whole: checked })}>
          Whole connections
        </Checkbox>
      )}
      <Checkbox checked={showEqual} onChange={(checked) => useDiff.setState({ showEqual: checked })}>
        Show equal fields
      </Checkbox>
    </div>
  );
}

function Comparison({ choices, suggested }: { choices: DiffChoices; suggested: Sides }): ReactNode {
  const state = useDiff();
  const { kind, strict, whole } = state;
  const { brokers, connections, other } = choices;
  const lastBroker = brokers.length > 1 ? brokers.at(-1)?.side : undefined;
  const fallback = {
    connections: suggested,
    frames: null,
    versions: { left: brokers[0]?.side, right: lastBroker },
  }[kind];
  const own = kind === 'connections' && !state.chosen ? null : state[kind];
  const sides: Sides = {
    left: own?.left ?? fallback?.left ?? null,
    right: own?.right ?? fallback?.right ?? null,
  };
  // The suggestions are new objects each time that they are asked for.
  const written = JSON.stringify({ kind, ...sides, strict, whole });
  const query = useMemo((): DiffQuery => JSON.parse(written), [written]);
  const noun = KINDS.find(({ id }) => id === kind)?.noun;
  const picker = (end: keyof Sides): ReactNode => {
    const props = { label: `${end === 'left' ? 'Left' : 'Right'} ${noun}`, side: sides[end], other };
    const onChange = (side: Sides['left']): void => showDiff(kind, { ...sides, [end]: side });
    return kind === 'frames' ? (
      <FramePicker {...props} onChange={onChange} />
    ) : (
      <ChoicePicker {...props} choices={kind === 'versions' ? brokers : connections} onChange={onChange} />
    );
  };
  return (
    <div className="column">
      <Toolbar>
        <Tabs
          label="What to compare"
          look="buttons"
          tabs={KINDS}
          selected={kind}
          onSelect={(id) => useDiff.setState({ kind: id })}
        />
        <Options kind={kind} />
      </Toolbar>
      <Toolbar>
        {picker('left')}
        <Button
          look="quiet"
          aria-label="Swap the sides"
          title="Swap the sides"
          onClick={() => showDiff(kind, { left: sides.right, right: sides.left })}
        >
          <ArrowLeftRight />
        </Button>
        {picker('right')}
        <OtherCapture name={other} />
      </Toolbar>
      {sides.left?.id && sides.right?.id ? (
        <Result key={kind} query={query} other={other} />
      ) : (
        <Unchosen kind={kind} />
      )}
    </div>
  );
}

function DiffView(): ReactNode {
  const empty = useCapture((state) => state.capture?.connections === 0);
  const selected = useSelection((state) => state.scope.connection);
  const picked = useDiff(({ chosen, connections: { right } }) =>
    chosen && right && !right.other ? right.id : undefined,
  );
  const leading = useLeadingConnection();
  const subject = picked ?? selected ?? leading ?? null;
  const answer = useAnswer(
    useCallback(() => Promise.all([engine.diffChoices(), suggestedSides(subject)]), [subject]),
    { afterMs: REFRESH_MS },
  );
  if (empty) return <NoFrames />;
  if (answer.state !== 'ready')
    return <Unanswered answer={answer} title="The connections could not be listed" />;
  return <Comparison choices={answer.value[0]} suggested={answer.value[1]} />;
}

declare module '../../state/navigation.ts' {
  interface ViewIds {
    diff: true;
  }
}

export const diffView: View<'diff'> = {
  id: 'diff',
  title: 'Diff',
  Component: DiffView,
  commands: DIFF_COMMANDS,
};
