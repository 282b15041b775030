import { type ReactNode, useCallback } from 'react';
import type { RowQuery } from '../../../shared/describe/rows.ts';
import { counted } from '../../../shared/format.ts';
import { useAnswer } from '../../state/use-answer.ts';
import type { ListSource } from '../list/list-source.ts';

const REFRESH_MS = 250;

export interface CountedList {
  query: RowQuery;
  source: Pick<ListSource<unknown, unknown>, 'page'>;
}

/** Give it a new `key` with each new filter. It is `stale` while the bar holds other text. */
export function MatchCount({ query, source, stale }: CountedList & { stale: boolean }): ReactNode {
  const answer = useAnswer(
    useCallback(() => source.page(query, 0, 0), [source, query]),
    { afterMs: REFRESH_MS, partial: ({ searched }) => searched < 1 },
  );
  const { total, searched } = answer.state === 'ready' ? answer.value : { total: null, searched: 1 };
  const searching = searched < 1;

  if (total === null || stale) return null;
  return (
    <span className="filter-count muted">
      {counted(total, 'match', 'matches')}
      {searching && ` in ${Math.floor(searched * 100)}%`}
    </span>
  );
}
