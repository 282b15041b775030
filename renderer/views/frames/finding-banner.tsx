import { ArrowRight, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding } from '../../../shared/diagnosis/findings.ts';
import { counted, printable } from '../../../shared/format.ts';
import { settingsIn } from '../../../shared/options/phrase.ts';
import { Fix, Headline } from '../../components/finding-card.tsx';
import { showDiff } from '../../state/diff.ts';
import { isDismissed, renewed } from '../../state/dismissals.ts';
import { concerns, showFinding, useDiagnosis, useDismissals } from '../../state/findings.ts';
import { useSelection } from '../../state/selection.ts';
import { Button } from '../../ui/button.tsx';

function Recovery(props: { failedOn: number; workedOn: number; unresolved: number }): ReactNode {
  const { failedOn, workedOn, unresolved } = props;
  return (
    <p>
      It failed on connection {failedOn}, and got through on connection {workedOn}.{' '}
      {unresolved > 0 && (
        <span className="tone-error">Still unresolved: {counted(unresolved, 'earlier failure')}. </span>
      )}
      <Button
        look="link"
        onClick={() => showDiff('connections', { left: { id: failedOn }, right: { id: workedOn } })}
      >
        Compare before and after
      </Button>
    </p>
  );
}

function dismiss(findings: Finding[]): void {
  const added = findings.map(({ key }) => ({ key }));
  useDismissals.setState(({ dismissals }) => ({
    dismissals: renewed([...dismissals, ...added], useDiagnosis.getState().newest),
  }));
}

/** Above the frames: the newest failure among the listed traffic, with its fix or how it ended. */
export function FindingBanner(): ReactNode {
  const scope = useSelection((state) => state.scope);
  const { dismissals } = useDismissals();
  const errors = useDiagnosis((state) => state.newest).filter(
    (each) => each.severity === 'error' && concerns(each, scope),
  );
  const shown = errors.filter((each) => !isDismissed(each, dismissals));
  const [finding] = shown;
  const { connection, workedOn } = finding?.latest ?? {};
  const recovered = connection !== undefined && workedOn !== undefined;
  // Its fix may be just what the user has changed, and a client need not come back to that broker.
  const outdated =
    finding?.latest?.outdated && settingsIn(finding.fixPhrase).some(({ owner }) => owner === 'kaftap');
  return (
    <div aria-live="polite" className="finding-banner">
      {finding && (
        <section
          className={`finding finding-${recovered ? 'resolved' : outdated ? 'outdated' : 'error'}`}
          aria-label="Latest failure"
        >
          <div>
            <Headline finding={finding}>
              <span className="finding-client muted">
                {finding.clientCount > 1
                  ? counted(finding.clientCount, 'client')
                  : `Client ${printable(finding.client)}`}
              </span>
            </Headline>
            {recovered ? (
              <Recovery
                failedOn={connection}
                workedOn={workedOn}
                unresolved={errors.filter(({ resolved }) => !resolved).length}
              />
            ) : outdated ? (
              <p>That was before the options changed. It has not happened since.</p>
            ) : (
              <Fix finding={finding} />
            )}
          </div>
          <Button onClick={() => showFinding(finding)}>
            Show why <ArrowRight />
          </Button>
          <Button look="quiet" aria-label="Dismiss" onClick={() => dismiss(shown)}>
            <X />
          </Button>
        </section>
      )}
    </div>
  );
}
