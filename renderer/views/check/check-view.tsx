import './check.css';
import { LoaderCircle, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CheckReport, CheckStage } from '../../../shared/api/check.ts';
import { stageFacts } from '../../../shared/api/stage-facts.ts';
import type { Verdict } from '../../../shared/diagnosis/connections.ts';
import { printable } from '../../../shared/format.ts';
import { withLabels } from '../../../shared/options/phrase.ts';
import { FindingCard } from '../../components/finding-card.tsx';
import { ProblemList } from '../../components/proxy-form/config-import.tsx';
import { shownCapture } from '../../state/capture.ts';
import { showRefusal } from '../../state/capture-commands.ts';
import { engine } from '../../state/engine/connection.ts';
import { checkLogin } from '../../state/forms/check-actions.ts';
import { showView, type View } from '../../state/navigation.ts';
import { selectScope } from '../../state/selection.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Button } from '../../ui/button.tsx';
import { FactList } from '../../ui/fact-list.tsx';
import { Placeholder, Unanswered } from '../../ui/placeholder.tsx';
import { VerdictMark } from '../../ui/verdict-mark.tsx';
import { CheckDialog } from './check-dialog.tsx';

const REFRESH_MS = 100;
const MARKS: Record<CheckStage['state'], Verdict> = {
  passed: 'ok',
  warning: 'warning',
  failed: 'failed',
  skipped: 'neutral',
};

const askReport = (): Promise<CheckReport | null> => engine.checkReport();

function showConnection(connection: number): void {
  selectScope({ connection });
  showView('handshake');
}

function Facts({ stage }: { stage: CheckStage }): ReactNode {
  const facts = stageFacts(stage);
  if (facts.length === 0) return null;
  if (stage.stage !== 'versions') return <FactList facts={facts} />;
  return (
    <details>
      <summary className="muted">Their versions</summary>
      <FactList facts={facts} />
    </details>
  );
}

function StageRow({ stage, report }: { stage: CheckStage; report: CheckReport }): ReactNode {
  const { connection } = stage;
  return (
    <li>
      <VerdictMark verdict={MARKS[stage.state]} />
      <strong>{stage.title}</strong>
      <div>
        {stage.summaryPhrase ? withLabels(stage.summaryPhrase) : stage.summary}
        <Facts stage={stage} />
        {stage.stage === 'config' && <ProblemList problems={report.problems} />}
      </div>
      {connection !== undefined && (
        <Button look="link" title="Show its handshake" onClick={() => showConnection(connection)}>
          #{connection}
        </Button>
      )}
    </li>
  );
}

function CheckView(): ReactNode {
  const answer = useAnswer(askReport, { afterMs: REFRESH_MS });
  if (answer.state !== 'ready') return <Unanswered answer={answer} title="The check cannot be shown" />;
  const report = answer.value;
  if (!report) {
    return (
      <Placeholder icon={<ShieldCheck />} title="Is it the credentials, or the application?">
        <p>
          Kaftap can try the login with a known-good client, which gives you a working login to compare with.
        </p>
        <Button look="primary" onClick={checkLogin.run}>
          Check a login…
        </Button>
      </Placeholder>
    );
  }
  const { verdict, running, findings, stages } = report;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
    <section className="check-view" aria-label="Check" tabIndex={0}>
      <header className={`check-verdict ${verdict ? (verdict.ok ? 'check-passed' : 'check-failed') : ''}`}>
        {verdict ? (
          <VerdictMark verdict={verdict.ok ? 'ok' : 'failed'} />
        ) : (
          <LoaderCircle className="check-spinner" />
        )}
        <h2 aria-live="polite">{verdict ? printable(verdict.summary) : `${running}…`}</h2>
        {verdict ? (
          <Button onClick={checkLogin.run}>Check again…</Button>
        ) : (
          <Button onClick={() => engine.cancelCheck(shownCapture()).then(showRefusal)}>Cancel</Button>
        )}
      </header>
      {findings.map((finding) => (
        <FindingCard key={finding.key} finding={finding} />
      ))}
      <ul className="check-stages" aria-label="Stages of the check">
        {stages.map((stage) => (
          <StageRow key={stage.title} stage={stage} report={report} />
        ))}
      </ul>
    </section>
  );
}

declare module '../../state/navigation.ts' {
  interface ViewIds {
    check: true;
  }
}

export const checkView: View<'check'> = {
  id: 'check',
  title: 'Check',
  Component: CheckView,
  commands: [],
  Overlay: CheckDialog,
};
