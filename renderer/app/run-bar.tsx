// The top bar's parts for a capture that hooks fill.
import { ChevronDown, Circle, RotateCw, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunStatus } from '../../shared/api/run.ts';
import { printable } from '../../shared/format.ts';
import { VariablesToPaste } from '../components/no-hooked-traffic.tsx';
import { newCapture, stopProxy } from '../state/capture-commands.ts';
import { isEnabled } from '../state/command.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { commandHint } from '../ui/keys.tsx';
import { runAgain } from './run-again.ts';
import { TopBarName } from './top-bar-name.tsx';

const ACTIVITIES = { command: 'Running', terminal: 'Running', attach: 'Attached', environment: 'Recording' };
const ENDS = { command: 'Ended', terminal: 'Ended', attach: 'Detached', environment: 'Stopped' };

function Ending({ ending }: Pick<RunStatus, 'ending'>): ReactNode {
  if (!ending) return null;
  if ('signal' in ending) return <Badge tone="neutral">{ending.signal}</Badge>;
  return <Badge tone={ending.code === 0 ? 'ok' : 'error'}>Exit code {ending.code}</Badge>;
}

export function RunState({ run }: { run: RunStatus }): ReactNode {
  const { kind, name, running, ending, variables } = run;
  return (
    <>
      <span className={`top-bar-state ${running ? 'tone-ok' : 'muted'}`}>
        {running ? <Circle className="top-bar-dot" /> : <Square className="top-bar-dot" />}{' '}
        {(running ? ACTIVITIES : ENDS)[kind]}
      </span>
      {name && (
        <span className="address address-target">
          <TopBarName text={printable(name)} />
          <Ending ending={ending} />
        </span>
      )}
      {running && ending && <span className="clipped muted">What it started still runs</span>}
      {kind === 'terminal' && <span className="clipped muted">Its output is in the terminal</span>}
      {running && variables && (
        <>
          <Button look="quiet" popoverTarget="hook-variables">
            Environment variables <ChevronDown />
          </Button>
          <div id="hook-variables" popover="auto" className="top-bar-popover">
            <VariablesToPaste variables={variables} />
          </div>
        </>
      )}
    </>
  );
}

export function RunActions({ run }: { run: RunStatus }): ReactNode {
  const stoppable = isEnabled(stopProxy);
  return (
    <>
      {isEnabled(runAgain) && (
        <Button title={commandHint(runAgain)} onClick={runAgain.run}>
          <RotateCw /> Run again
        </Button>
      )}
      {stoppable && <Button onClick={stopProxy.run}>{run.kind === 'attach' ? 'Detach' : 'Stop'}</Button>}
      {!stoppable && run.kind !== 'terminal' && <Button onClick={newCapture.run}>New capture</Button>}
    </>
  );
}
