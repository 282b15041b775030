import './sidebar.css';
import type { ReactNode } from 'react';
import { blindSpotWarning } from '../../../shared/diagnosis/blind-spots.ts';
import type { Finding } from '../../../shared/diagnosis/findings.ts';
import { counted, printable } from '../../../shared/format.ts';
import { useCapture } from '../../state/capture.ts';
import { addKeyLog } from '../../state/capture-commands.ts';
import { concerns, showFinding, useDiagnosis, useFindings } from '../../state/findings.ts';
import { useListBounds } from '../../state/list-bounds.ts';
import { useSelection } from '../../state/selection.ts';
import { Button } from '../../ui/button.tsx';
import { FieldError } from '../../ui/field.tsx';
import { moveAmongButtons } from '../../ui/list-navigation.ts';
import { Prose } from '../../ui/prose.tsx';
import { VerdictMark } from '../../ui/verdict-mark.tsx';

function Entry({ finding, first }: { finding: Finding; first: boolean }): ReactNode {
  const picked = useDiagnosis((state) => state.picked === finding.key);
  const current =
    useSelection(
      ({ scope }) =>
        scope.client === undefined &&
        (scope.connection === undefined ? !finding.latest : concerns(finding, scope)),
    ) && picked;
  return (
    <li>
      <button
        type="button"
        className="scope scope-connection scope-finding"
        title={printable(finding.summary)}
        aria-current={current}
        tabIndex={current || first ? 0 : -1}
        onClick={() => showFinding(finding)}
        onKeyDown={moveAmongButtons}
      >
        <VerdictMark
          verdict={finding.latest?.workedOn ? 'ok' : finding.severity === 'error' ? 'failed' : 'warning'}
        />
        <span>{printable(finding.title)}</span>
        {finding.broker && <span className="scope-summary">{finding.broker}</span>}
        <span className="scope-summary clipped">
          {finding.resolved && <span className="tone-ok">Resolved · </span>}
          {finding.clientCount > 1 ? counted(finding.clientCount, 'client') : printable(finding.client)} ·{' '}
          {counted(finding.connectionCount, 'connection')}
        </span>
      </button>
    </li>
  );
}

function NoFindings(): ReactNode {
  const seen = useDiagnosis((state) => state.seen);
  const checked = useDiagnosis((state) => state.checked);
  const none = useDiagnosis((state) =>
    state.blindSpots.length > 0 ? 'None in what Kaftap could read.' : 'None.',
  );
  const cleared = useListBounds((state) => state.cleared !== null);
  return (
    <p className="findings-none" title={cleared ? undefined : [...checked, ...seen].join('\n')}>
      {cleared ? 'None since you cleared.' : <Prose text={[none, ...checked, ...seen].join(' ')} />}
    </p>
  );
}

export function FindingList(): ReactNode {
  const findings = useFindings().toSorted((one, other) => Number(one.resolved) - Number(other.resolved));
  const failure = useDiagnosis((state) => state.failure);
  const [warning] = blindSpotWarning(useDiagnosis((state) => state.blindSpots));
  const encrypted = useDiagnosis((state) => state.blindSpots.some(({ kind }) => kind === 'ciphertext'));
  const takesKeyLog = useCapture((state) => state.capture?.takesKeyLog);
  return (
    <section aria-label="Findings">
      <h2 className="section-title">Findings</h2>
      <ul className="finding-list">
        {findings.map((finding, index) => (
          <Entry key={finding.key} finding={finding} first={index === 0} />
        ))}
      </ul>
      {failure ? (
        <div className="connections-note">
          <FieldError message={failure} />
        </div>
      ) : (
        findings.length === 0 && <NoFindings />
      )}
      {warning && <p className="findings-blind tone-warning">{warning}</p>}
      {encrypted && takesKeyLog && (
        <p className="findings-blind">
          <Button onClick={addKeyLog.run}>Add a key log…</Button>
        </p>
      )}
    </section>
  );
}
