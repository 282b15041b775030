import { flagsToLabels, withLabels } from '../../shared/options/phrase.ts';
import './finding-card.css';
import { Copy } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { Certainty, Finding } from '../../shared/diagnosis/findings.ts';
import { clientsInWords, standingOf } from '../../shared/diagnosis/findings.ts';
import { counted, listed, printable } from '../../shared/format.ts';
import { compareWithWorking } from '../state/diff.ts';
import { engine } from '../state/engine/connection.ts';
import { showFrame, useDiagnosis } from '../state/findings.ts';
import { copyText, showError } from '../state/messages.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Prose } from '../ui/prose.tsx';
import { messageOf } from '../ui/text.ts';
import { OwnFixes } from './own-fixes.tsx';

const CERTAINTIES: Record<Certainty, { name: string; hint: string }> = {
  certain: { name: 'Certain', hint: 'The bytes on the wire say so' },
  likely: { name: 'Likely', hint: 'The bytes fit this best, but another cause would look the same' },
  possible: { name: 'Possible', hint: 'The bytes allow this, among other causes' },
};

export function Headline({ finding, children }: { finding: Finding; children?: ReactNode }): ReactNode {
  const { name, hint } = CERTAINTIES[finding.certainty];
  return (
    <h2 className="finding-headline">
      <Badge tone={finding.latest?.workedOn ? 'neutral' : finding.severity} hint={hint}>
        {finding.severity === 'warning' ? `Warning, ${finding.certainty}` : name}
      </Badge>{' '}
      {finding.resolved && (
        <>
          <Badge tone="ok" hint="The problem ended within the capture">
            Resolved
          </Badge>{' '}
        </>
      )}
      <Prose text={finding.summary} /> {children}
    </h2>
  );
}

/** Lines break between words only: a browser would also break inside `--operation`. */
function ShellCommand({ command }: { command: string }): ReactNode {
  return (
    <div className="finding-command">
      <code>
        {command.split(' ').map((word, index) => (
          <Fragment key={index}>
            {index > 0 && ' '}
            <span className="finding-word">{word}</span>
          </Fragment>
        ))}
      </code>
      <Button look="quiet" aria-label="Copy the command" onClick={() => copyText(command, 'the command')}>
        <Copy />
      </Button>
    </div>
  );
}

export function Fix({ finding }: { finding: Finding }): ReactNode {
  return (
    <>
      <p>
        <strong className="tone-ok">Fix:</strong> <Prose text={withLabels(finding.fixPhrase)} />
      </p>
      <OwnFixes fix={finding.fixPhrase} />
      {finding.command && <ShellCommand command={finding.command} />}
    </>
  );
}

function report(finding: Finding): string {
  const { rule, connections, connectionCount, command } = finding;
  return [
    `${finding.summary} (${rule}, ${standingOf(finding)})`,
    `Seen: ${clientsInWords(finding)}, ${counted(connectionCount, 'connection')}: ${listed(connections.map(String))}`,
    `Evidence: ${finding.evidence}`,
    `Fix: ${finding.fix}`,
    ...(command ? [command] : []),
  ].join('\n');
}

/** A report goes to another person, so it shortens user names as an export does. */
async function copyReport(finding: Finding): Promise<void> {
  const { rule, connections, frames, connectionCount } = finding;
  const shared = await engine.shareFinding({ rule, connections, frames });
  const whole = report(finding);
  const short = shared && report({ ...shared.finding, connections, connectionCount });
  if (!shared || short === whole) await copyText(whole, 'the finding');
  else await copyText(`${short}\n${shared.note}`, 'the finding, with the user name shortened');
}

export function FindingCard({ finding }: { finding: Finding }): ReactNode {
  const [connection] = finding.connections;
  // This `finding` covers one connection. The capture's finding with the same key covers all with that cause.
  const whole = useDiagnosis(({ findings }) => findings.find(({ key }) => key === finding.key));
  return (
    <article className={`finding finding-${finding.severity}`} aria-label={printable(finding.title)}>
      <Headline finding={finding} />
      <p>
        <Prose text={flagsToLabels(finding.evidence)} />
      </p>
      {whole && whole.clientCount > 1 && (
        <p className="muted">Seen from {clientsInWords(whole, printable)}.</p>
      )}
      <Fix finding={finding} />
      <div className="finding-actions">
        {connection !== undefined && !finding.subject && (
          <Button onClick={() => compareWithWorking(connection)}>Compare with a working login</Button>
        )}
        <Button
          onClick={() =>
            copyReport({ ...(whole ?? finding), fix: finding.fix }).catch((error) =>
              showError(messageOf(error)),
            )
          }
        >
          Copy report
        </Button>
        <span className="finding-source muted">
          {finding.frames.map((id) => (
            <Button key={id} look="link" onClick={() => showFrame(id)}>
              frame {id}
            </Button>
          ))}
          <code title="The rule’s id, as docs/findings.md lists it">{finding.rule}</code>
        </span>
      </div>
    </article>
  );
}
