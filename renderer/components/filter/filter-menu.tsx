import './filter.css';
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from 'react';
import { allOf, noneOf } from '../../../shared/filter/write.ts';
import { makeThisFail } from '../../state/faults.ts';
import { setFilter, useFilter } from '../../state/filter.ts';
import { indexAfterKey } from '../../ui/scroll-geometry.ts';
import { closeFilterMenu, type FilterMenuState, useFilterMenu } from './filter-by-this.ts';
import { FilterText } from './filter-text.tsx';

const MARGIN = 8;

function Menu({ filters, x, y, canFail }: FilterMenuState): ReactNode {
  const menu = useRef<HTMLDivElement>(null);
  const { applied } = useFilter();
  useLayoutEffect(() => {
    const [element, opener] = [menu.current, document.activeElement];
    if (!element) return;
    element.style.left = `${Math.max(MARGIN, Math.min(x, innerWidth - element.offsetWidth - MARGIN))}px`;
    element.style.top = `${Math.max(MARGIN, Math.min(y, innerHeight - element.offsetHeight - MARGIN))}px`;
    element.querySelector('button')?.focus();
    return () => {
      if (element.contains(document.activeElement) && opener instanceof HTMLElement) opener.focus();
    };
  }, [x, y]);

  const narrow = (filter: string): void => {
    closeFilterMenu();
    setFilter(allOf(applied, filter));
  };

  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    const buttons = [...event.currentTarget.querySelectorAll('button')];
    const at = buttons.findIndex((button) => button.matches(':focus'));
    const [line, side] = [Math.floor(at / 2), at % 2];
    const sideways = event.key === 'ArrowLeft' || event.key === 'ArrowRight';
    const lines = Math.ceil(buttons.length / 2);
    const next = sideways ? line : indexAfterKey(event.key, line, lines, lines);
    if (next !== null) (buttons[next * 2 + (sideways ? 1 - side : side)] ?? buttons.at(-1))?.focus();
    else if (event.key === 'Escape' || event.key === 'Tab') closeFilterMenu();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <div
      ref={menu}
      role="menu"
      aria-label="Filter by this"
      className="filter-popup filter-menu"
      onKeyDown={onKeyDown}
      onMouseDown={(event) => event.preventDefault()}
      onBlur={(event) => event.currentTarget.contains(event.relatedTarget) || closeFilterMenu()}
    >
      <p className="section-title" aria-hidden>
        {applied === '' ? 'Filter by this' : 'Add to the filter'}
      </p>
      {filters.flatMap((filter) => [
        <button
          key={filter}
          type="button"
          role="menuitem"
          className="mono clipped"
          onClick={() => narrow(filter)}
        >
          <FilterText text={filter} />
        </button>,
        <button
          key={`not ${filter}`}
          type="button"
          role="menuitem"
          className="muted"
          aria-label={`Exclude ${filter}`}
          onClick={() => narrow(noneOf(filter))}
        >
          Exclude
        </button>,
      ])}
      {canFail && (
        <button
          type="button"
          role="menuitem"
          className="filter-menu-command"
          onClick={() => {
            closeFilterMenu();
            void makeThisFail.run();
          }}
        >
          Make this fail…
        </button>
      )}
    </div>
  );
}

export function FilterMenu(): ReactNode {
  const { menu } = useFilterMenu();
  return menu && <Menu {...menu} />;
}
