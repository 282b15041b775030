import './check.css';
import { LoaderCircle, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CheckReport, CheckStage } from '../../shared/api/check.ts';
import { stageFacts } from '../../shared/api/stage-facts.ts';
import type { Verdict } from '../../shared/diagnosis/connections.ts';
import { printable } from '../../shared/format.ts';
import { showRefusal } from '../capture/commands.ts';
import { selectScope } from '../capture/selection.ts';
import { shownCapture } from '../capture/store.ts';
import { VerdictMark } from '../connections/verdict-mark.tsx';
import { FindingCard } from '../findings/finding-card.tsx';
import { showView } from '../shell/view-store.ts';
import { engine } from '../transport/connection.ts';
import { useAnswer } from '../transport/use-answer.ts';
import { Button } from '../widgets/button.tsx';
import { FactList } from '../widgets/fact-list.tsx';
import { Placeholder, Unanswered } from '../widgets/placeholder.tsx';
import { checkLogin } from './actions.ts';
import { ProblemList } from './problem-list.tsx';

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
        {stage.summary}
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

export function CheckView(): ReactNode {
  const answer = useAnswer(askReport, { afterMs: REFRESH_MS });
  if (answer.state !== 'ready') return <Unanswered answer={answer} title="The check cannot be shown" />;
  const report = answer.value;
  if (!report) {
    return (
      <Placeholder icon={<ShieldCheck />} title="Is it the credentials, or the application?">
        <p>
          Kaftap can try the login with a known-good client, which gives you a conversation to compare with.
        </p>
        <Button look="primary" onClick={checkLogin.run}>
          Check a login…
        </Button>
      </Placeholder>
    );
  }
  const { verdict, running, findings, stages } = report;
  return (
    <section className="check-view" aria-label="Check">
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
