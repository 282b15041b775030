import './handshake.css';
import { Inbox } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import type { RowQuery } from '../../../shared/describe/rows.ts';
import type { Handshake, HandshakeStep } from '../../../shared/diagnosis/handshake/diagram.ts';
import { FindingStack } from '../../components/finding-stack.tsx';
import { NoFrames } from '../../components/no-frames.tsx';
import { useCapture } from '../../state/capture.ts';
import { engine } from '../../state/engine/connection.ts';
import { useDiagnosis, useFindings, useLeadingConnection } from '../../state/findings.ts';
import type { View } from '../../state/navigation.ts';
import { useSelection } from '../../state/selection.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Placeholder, Unanswered } from '../../ui/placeholder.tsx';
import { Split } from '../../ui/split.tsx';
import { Sequence } from './sequence.tsx';
import { Stages } from './stages.tsx';
import { StepDetail } from './step-detail.tsx';

const REFRESH_MS = 250;

/** With no connection picked: that of the selected row, or else of the leading finding, or else the newest. */
async function connectionToDraw(
  scope: RowQuery,
  row: number | null,
  failed?: number,
): Promise<number | undefined> {
  if (scope.connection !== undefined) return scope.connection;
  const ofRow = row !== null && (await engine.rows({}, row, 1)).rows[0]?.connection;
  if (ofRow) return ofRow;
  if (failed !== undefined) return failed;
  const { groups } = await engine.clients();
  const ids = groups
    .filter(({ key }) => scope.client === undefined || key === scope.client)
    .flatMap(({ connections }) => connections.map(({ id }) => id));
  return ids.length > 0 ? Math.max(...ids) : undefined;
}

/** The step to select at first: the one that decided the outcome. */
function decidingStep(steps: HandshakeStep[]): HandshakeStep | undefined {
  return (
    steps.find(({ tone }) => tone === 'failed') ?? steps.findLast(({ tone }) => tone === 'ok') ?? steps[0]
  );
}

function ConnectionHistory({
  handshake,
  step,
}: {
  handshake: Handshake;
  step: HandshakeStep | undefined;
}): ReactNode {
  return (
    <section className="handshake" aria-label="Handshake">
      <FindingStack findings={handshake.findings} />
      <Stages handshake={handshake} />
      <Sequence handshake={handshake} selected={step} />
    </section>
  );
}

function HandshakeView(): ReactNode {
  const { scope, row } = useSelection();
  const empty = useCapture((state) => state.capture?.connections === 0);
  const failed = useLeadingConnection();
  const answer = useAnswer(
    useCallback(async () => {
      const connection = await connectionToDraw(scope, row, failed);
      return connection === undefined ? null : engine.handshake(connection);
    }, [scope, row, failed]),
    { afterMs: REFRESH_MS },
  );
  // A client that never dialled has findings and no handshake.
  const undialled = useFindings().filter(({ connections }) => connections.length === 0);
  const picked = useDiagnosis((state) => undialled.some(({ key }) => key === state.picked));
  if (undialled.length > 0 && (empty || (picked && scope.connection === undefined && row === null))) {
    return (
      <section className="handshake" aria-label="Handshake">
        <FindingStack findings={undialled} />
      </section>
    );
  }
  if (empty) return <NoFrames />;
  if (answer.state !== 'ready') return <Unanswered answer={answer} title="The handshake could not be read" />;
  const handshake = answer.value;
  if (!handshake) return <Placeholder icon={<Inbox />} title="No connection to draw" />;
  const step = handshake.steps.find((each) => each.row === row) ?? decidingStep(handshake.steps);
  return (
    <Split
      id="handshake"
      label="Resize the step pane"
      first={{
        content: <ConnectionHistory key={handshake.connection} handshake={handshake} step={step} />,
        minSize: 240,
      }}
      second={{ content: step && <StepDetail step={step} />, defaultSize: '30%', minSize: 200 }}
    />
  );
}

declare module '../../state/navigation.ts' {
  interface ViewIds {
    handshake: true;
  }
}

export const handshakeView: View<'handshake'> = {
  id: 'handshake',
  title: 'Handshake',
  Component: HandshakeView,
  commands: [],
};
