import { useMemo } from 'react';
import { completeFilter, NOTHING_SEEN, type Suggestion } from '../../../shared/filter/complete.ts';
import type { TextRange } from '../../../shared/filter/problem.ts';
import { MAX_FILTER_LENGTH } from '../../../shared/limits.ts';
import { engine } from '../../state/engine/connection.ts';
import { useFilterHistory } from '../../state/filter.ts';
import { useAnswer } from '../../state/use-answer.ts';

const MAX_RECENT = 6;
const REFRESH_MS = 1000;

/** A suggestion, with the `start` and `end` of the text that it replaces. */
export interface Choice extends Suggestion, TextRange {
  recent: boolean;
}

const askValues = (): ReturnType<typeof engine.filterValues> => engine.filterValues();
const askNothing: typeof askValues = async () => ({ seen: NOTHING_SEEN, complete: true });

/** Earlier filters and completions for the caret's place. The engine is asked only while they are `wanted`. */
export function useSuggestions(
  text: string,
  caret: number,
  wanted: boolean,
): { choices: Choice[]; unfinished: boolean } {
  const answer = useAnswer(wanted ? askValues : askNothing, {
    afterMs: wanted ? REFRESH_MS : undefined,
    partial: ({ complete }) => !complete,
  });
  const seen = answer.state === 'ready' ? answer.value.seen : NOTHING_SEEN;
  const { filters } = useFilterHistory();
  return useMemo(() => {
    if (!wanted || text.length > MAX_FILTER_LENGTH) return { choices: [], unfinished: false };
    const { start, end, suggestions, unfinished } = completeFilter(text, caret, seen);
    const completions = suggestions.map((each) => ({ ...each, start, end, recent: false }));
    const typed = text.trim().toLowerCase();
    const recent = filters
      .filter((filter) => filter.toLowerCase().startsWith(typed) && filter.length > typed.length)
      .slice(0, typed === '' ? MAX_RECENT : 3)
      .map((filter) => ({
        label: filter,
        insert: filter,
        help: 'recent',
        start: 0,
        end: text.length,
        recent: true,
      }));
    return { choices: typed === '' ? [...recent, ...completions] : [...completions, ...recent], unfinished };
  }, [text, caret, wanted, seen, filters]);
}
