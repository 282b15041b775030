import { ArrowRight, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted, printable } from '../../../shared/format.ts';
import { Fix, Headline } from '../../components/finding-card.tsx';
import { concerns, leadingFinding, showFinding, useDiagnosis, useFindings } from '../../state/findings.ts';
import { useSelection } from '../../state/selection.ts';
import { Button } from '../../ui/button.tsx';

/** Above the frames: the newest failure among the listed traffic, with its fix. */
export function FindingBanner(): ReactNode {
  const scope = useSelection((state) => state.scope);
  const dismissed = useDiagnosis((state) => state.dismissed);
  const errors = useFindings().filter(
    (each) => each.severity === 'error' && concerns(each, scope) && !dismissed.includes(each.key),
  );
  const finding = leadingFinding(errors);
  const dismiss = (): void =>
    useDiagnosis.setState({ dismissed: [...dismissed, ...errors.map(({ key }) => key)] });
  return (
    <div aria-live="polite" className="finding-banner">
      {finding && (
        <section className="finding finding-error" aria-label="Latest failure">
          <div>
            <Headline finding={finding}>
              <span className="finding-client muted">
                {finding.clientCount > 1
                  ? counted(finding.clientCount, 'client')
                  : `Client ${printable(finding.client)}`}
              </span>
            </Headline>
            <Fix finding={finding} />
          </div>
          <Button onClick={() => showFinding(finding)}>
            Show why <ArrowRight />
          </Button>
          <Button look="quiet" aria-label="Dismiss" onClick={dismiss}>
            <X />
          </Button>
        </section>
      )}
    </div>
  );
}
