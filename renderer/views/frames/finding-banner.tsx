import { ArrowRight, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding } from '../../../shared/diagnosis/findings.ts';
import { counted, printable } from '../../../shared/format.ts';
import { Fix, Headline } from '../../components/finding-card.tsx';
import { showDiff } from '../../state/diff.ts';
import { concerns, showFinding, useDiagnosis } from '../../state/findings.ts';
import { occurrenceOf } from '../../state/latest-findings.ts';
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
  useDiagnosis.setState(({ dismissed }) => ({ dismissed: [...dismissed, ...findings.map(occurrenceOf)] }));
}

/** Above the frames: the newest failure among the listed traffic, with its fix or how it ended. */
export function FindingBanner(): ReactNode {
  const scope = useSelection((state) => state.scope);
  const dismissed = useDiagnosis((state) => state.dismissed);
  const errors = useDiagnosis((state) => state.newest).filter(
    (each) => each.severity === 'error' && concerns(each, scope),
  );
  const shown = errors.filter((each) => !dismissed.includes(occurrenceOf(each)));
  const [finding] = shown;
  const { connection, workedOn } = finding?.latest ?? {};
  const recovered = connection !== undefined && workedOn !== undefined;
  return (
    <div aria-live="polite" className="finding-banner">
      {finding && (
        <section
          className={`finding finding-${recovered ? 'resolved' : 'error'}`}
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
