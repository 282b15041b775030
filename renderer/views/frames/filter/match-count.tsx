import { type ReactNode, useCallback, useEffect } from 'react';
import type { RowQuery } from '../../../../shared/describe/rows.ts';
import { counted } from '../../../../shared/format.ts';
import { engine } from '../../../state/engine/connection.ts';
import { useFilter } from '../../../state/filter.ts';
import { useAnswer } from '../../../state/use-answer.ts';

const REFRESH_MS = 250;

/** Give it a new `key` with each new filter. It is `stale` while the bar holds other text. */
export function MatchCount({ query, stale }: { query: RowQuery; stale: boolean }): ReactNode {
  const answer = useAnswer(
    useCallback(() => engine.rows(query, 0, 0), [query]),
    { afterMs: REFRESH_MS, partial: ({ searched }) => searched < 1 },
  );
  const { total, searched } = answer.state === 'ready' ? answer.value : { total: null, searched: 1 };
  const searching = searched < 1;

  // Typing ends a search that is still under way, without waiting for the next good filter.
  useEffect(() => {
    if (!searching) return;
    return useFilter.subscribe((now, before) => {
      if (now.text !== before.text && now.applied === before.applied) useFilter.setState({ applied: '' });
    });
  }, [searching]);

  if (total === null || stale) return null;
  return (
    <span className="filter-count muted">
      {counted(total, 'match', 'matches')}
      {searching && ` in ${Math.floor(searched * 100)}%`}
    </span>
  );
}
