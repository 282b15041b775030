import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding } from '../../shared/diagnosis/findings.ts';
import { printable } from '../../shared/format.ts';
import { useDiagnosis } from '../state/findings.ts';
import { scrollIntoView } from '../ui/list-navigation.ts';
import { FindingCard } from './finding-card.tsx';

/** The findings of one connection or group: the picked or else the best one in full, and a line for each of the others. */
export function FindingStack({ findings }: { findings: Finding[] }): ReactNode {
  const picked = useDiagnosis((state) => state.picked);
  const open = findings.find(({ key }) => key === picked) ?? findings[0];
  return findings.map((finding) =>
    finding === open ? (
      <div key={finding.key} ref={finding.key === picked ? scrollIntoView : undefined}>
        <FindingCard finding={finding} />
      </div>
    ) : (
      <button
        key={finding.key}
        type="button"
        className={`finding finding-${finding.severity} finding-also`}
        aria-expanded={false}
        onClick={() => useDiagnosis.setState({ picked: finding.key })}
      >
        <ChevronRight className="muted" />
        <span className="muted">{finding.severity === 'warning' ? 'Warning:' : 'Also:'}</span>{' '}
        {printable(finding.title)}
      </button>
    ),
  );
}
