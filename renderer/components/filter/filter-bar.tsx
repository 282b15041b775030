import './filter.css';
import { ListFilter, X } from 'lucide-react';
import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { applyTyped, problemOf, rememberApplied, setFilter, useFilter } from '../../state/filter.ts';
import { Button } from '../../ui/button.tsx';
import { FieldError } from '../../ui/field.tsx';
import { FilterText } from './filter-text.tsx';
import { type CountedList, MatchCount } from './match-count.tsx';
import { SUGGESTIONS_ID, SuggestionList, suggestionId } from './suggestion-list.tsx';
import { type Choice, useSuggestions } from './use-suggestions.ts';

/** A pause in typing this long applies the filter, or says what is wrong with it. */
const PAUSE_MS = 350;
export const FILTER_INPUT_ID = 'filter-input';

export function FilterBar({ example, ...list }: CountedList & { example: string }): ReactNode {
  const { text, applied } = useFilter();
  const input = useRef<HTMLInputElement>(null);
  const coloured = useRef<HTMLDivElement>(null);
  const [caret, setCaret] = useState(0);
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const [judged, setJudged] = useState(text);
  const { choices, unfinished } = useSuggestions(text, Math.min(caret, text.length), open);
  const problem = useMemo(() => problemOf(text), [text]);
  // A mistake at the caret is not shown while the term is unfinished. One earlier in the text always is.
  const excused =
    unfinished && problem !== undefined && problem.end >= text.slice(0, caret).trimEnd().length - 1;
  const fault = judged === text && !excused ? problem : undefined;

  useEffect(() => {
    const timer = setTimeout(() => {
      setJudged(text);
      applyTyped();
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);

  // Newer browsers return a promise from scrollTo, which React would call as the effect's clean-up.
  const followScroll = (): void => void coloured.current?.scrollTo({ left: input.current?.scrollLeft });
  useLayoutEffect(followScroll);

  const edit = (element: HTMLInputElement): void => {
    useFilter.setState({ text: element.value });
    setCaret(element.selectionStart ?? 0);
    setActive(-1);
    setOpen(true);
  };

  const commit = (): void => {
    setOpen(false);
    setActive(-1);
    setJudged(useFilter.getState().text);
    applyTyped();
    rememberApplied();
  };

  const choose = ({ insert, start, end, recent }: Choice): void => {
    if (!input.current) return;
    input.current.setRangeText(insert, start, end, 'end');
    edit(input.current);
    if (recent) commit();
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const chosen = choices[active];
    const completion = chosen ?? (unfinished ? choices[0] : undefined);
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      const next = event.key === 'ArrowDown' ? active + 1 : active <= 0 ? choices.length - 1 : active - 1;
      setActive(next < choices.length ? Math.max(0, next) : 0);
      setOpen(true);
    } else if (event.key === 'Tab' && !event.shiftKey && completion) choose(completion);
    else if (event.key === 'Enter' && chosen) choose(chosen);
    else if (event.key === 'Enter') commit();
    else if (event.key === 'Escape' && choices.length > 0) setOpen(false);
    else if (event.key === 'Escape' && text !== '') setFilter('');
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <search className="filter-bar">
      <div className="filter-box">
        <ListFilter className="muted" />
        <div className="filter-editor mono">
          <div ref={coloured} aria-hidden>
            <FilterText text={text} fault={fault} />
          </div>
          <input
            ref={input}
            id={FILTER_INPUT_ID}
            role="combobox"
            aria-label="Filter"
            aria-autocomplete="list"
            aria-expanded={choices.length > 0}
            aria-controls={choices.length > 0 ? SUGGESTIONS_ID : undefined}
            aria-activedescendant={choices[active] && suggestionId(active)}
            aria-invalid={fault !== undefined}
            aria-describedby={fault && 'filter-problem'}
            placeholder={`Filter: ${example}`}
            spellCheck={false}
            autoComplete="off"
            value={text}
            onChange={(event) => edit(event.currentTarget)}
            onSelect={(event) => setCaret(event.currentTarget.selectionStart ?? 0)}
            onClick={() => setOpen(true)}
            onScroll={followScroll}
            onKeyDown={onKeyDown}
            onBlur={commit}
          />
        </div>
        {applied !== '' && <MatchCount key={applied} {...list} stale={applied !== text.trim()} />}
        {problem && judged === text && (
          <span className="filter-count tone-warning" title={applied && `Still filtered by ${applied}`}>
            Not applied
          </span>
        )}
        {text !== '' && (
          <Button
            look="quiet"
            aria-label="Clear the filter"
            title="Clear the filter"
            onClick={() => setFilter('')}
          >
            <X />
          </Button>
        )}
      </div>
      {fault && (
        <div id="filter-problem">
          <FieldError message={fault.message} />
          {applied !== '' && (
            <p className="muted clipped">
              Still filtered by <code>{applied}</code>
            </p>
          )}
        </div>
      )}
      {choices.length > 0 && <SuggestionList choices={choices} active={active} onChoose={choose} />}
    </search>
  );
}
