import { useMemo } from 'react';
import type { RowQuery } from '../../shared/api/rows.ts';
import { useSelection } from '../capture/selection.ts';
import { spanQuery, useSpan } from './span.ts';

/** What the frame list lists. */
export function useRowQuery(): RowQuery {
  const scope = useSelection((state) => state.scope);
  const span = useSpan();
  return useMemo(() => ({ ...scope, ...spanQuery(span) }), [scope, span]);
}

/** The same, for a command. */
export function currentRowQuery(): RowQuery {
  return { ...useSelection.getState().scope, ...spanQuery(useSpan.getState()) };
}
