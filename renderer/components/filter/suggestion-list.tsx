// biome-ignore-all lint/a11y/useFocusableInteractive: the filter bar holds the focus, by aria-activedescendant
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the filter bar reads the keys
import { History } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { printable } from '../../../shared/format.ts';
import type { Choice } from './use-suggestions.ts';

export const SUGGESTIONS_ID = 'filter-suggestions';

export function suggestionId(index: number): string {
  return `filter-suggestion-${index}`;
}

export function SuggestionList(props: {
  choices: Choice[];
  active: number;
  onChoose(choice: Choice): void;
}): ReactNode {
  const { choices, active, onChoose } = props;
  useEffect(() => {
    document.getElementById(suggestionId(active))?.scrollIntoView({ block: 'nearest' });
  }, [active]);
  return (
    <div
      id={SUGGESTIONS_ID}
      role="listbox"
      aria-label="Suggestions"
      className="filter-popup filter-suggestions"
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
    >
      {choices.map((choice, index) => (
        <div
          key={`${choice.recent} ${choice.insert}`}
          id={suggestionId(index)}
          role="option"
          aria-selected={index === active}
          onClick={() => onChoose(choice)}
        >
          {choice.recent && <History className="muted" />}
          <span className="mono clipped">{printable(choice.label)}</span>
          <span className="muted clipped">{choice.help}</span>
        </div>
      ))}
    </div>
  );
}
