import type { ReactNode } from 'react';
import { type ConfigProblem, problemText } from '../../shared/client-config/settings.ts';
import { printable } from '../../shared/format.ts';
import { VerdictMark } from '../connections/verdict-mark.tsx';

export function ProblemList({ problems }: { problems: ConfigProblem[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <ul className="config-problems" aria-label="Problems in the file">
      {problems.map((problem, at) => (
        <li key={at}>
          <VerdictMark verdict={problem.severity === 'error' ? 'failed' : 'warning'} />
          {printable(problemText(problem))}
        </li>
      ))}
    </ul>
  );
}
