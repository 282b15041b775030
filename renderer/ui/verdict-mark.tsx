import { Check, Minus, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Verdict } from '../../shared/diagnosis/connections.ts';

const MARKS: Record<Verdict, ReactNode> = {
  ok: <Check className="tone-ok" role="img" aria-label="Healthy" />,
  warning: <TriangleAlert className="tone-warning" role="img" aria-label="Warning" />,
  failed: <X className="tone-error" role="img" aria-label="Failed" />,
  neutral: <Minus className="muted" role="img" aria-label="No verdict" />,
};

export function VerdictMark({ verdict }: { verdict: Verdict }): ReactNode {
  return MARKS[verdict];
}
