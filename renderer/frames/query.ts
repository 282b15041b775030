import { useMemo } from 'react';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { useSelection } from '../capture/selection.ts';
import { useFilter } from '../filter/store.ts';
import { spanQuery, useSpan } from './span.ts';

/** What the frame list lists. */
export function useRowQuery(): RowQuery {
  const scope = useSelection((state) => state.scope);
  const span = useSpan();
  const filter = useFilter((state) => state.applied);
  return useMemo(() => ({ ...scope, ...spanQuery(span), filter }), [scope, span, filter]);
}

/** The same, for a command. */
export function currentRowQuery(): RowQuery {
  const filter = useFilter.getState().applied;
  return { ...useSelection.getState().scope, ...spanQuery(useSpan.getState()), filter };
}
