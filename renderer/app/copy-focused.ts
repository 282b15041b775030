// biome-ignore-all lint/performance/useDomNodeTextContent: what is copied is the text as shown, with its breaks
import { copyText } from '../state/messages.ts';
import { isCopyKey } from '../ui/keys.tsx';

function oneLine(element: HTMLElement): string {
  return element.innerText.replace(/\s+/g, ' ').trim();
}

function cellText(cell: HTMLElement): string {
  if (cell.querySelector(':scope > div[aria-hidden]:only-child')) return '';
  return cell.querySelector('input')?.value ?? oneLine(cell);
}

/** With tabs between the cells, as a spreadsheet takes it. */
function rowText(row: HTMLTableRowElement): string {
  return [...row.cells].map(cellText).join('\t');
}

/** The text to copy, and what to call it. */
function focusedText(focused: HTMLElement): [string, string] | undefined {
  const row = focused.closest('tr');
  if (row) return [rowText(row), 'the row'];
  // Lists, their items and the parts that scroll have a tabindex. Plain buttons have none.
  if (!focused.matches('[tabindex]:not([role="tab"], [role="separator"])')) return undefined;
  const item = document.getElementById(focused.getAttribute('aria-activedescendant') ?? '');
  if (item) return [oneLine(item), 'the line'];
  if (focused.ariaValueText) return [focused.ariaValueText, 'the line'];
  if (focused.matches('button')) return [focused.ariaLabel ?? oneLine(focused), 'the line'];
  const rows = [...focused.querySelectorAll('tr')];
  if (rows.length > 0) return [rows.map(rowText).join('\n'), 'the table'];
  return [focused.innerText, 'the text'];
}

/** The copy key copies what has the focus as it is shown, unless its list has copied something better. */
export function copyFocusedOnKey(): void {
  window.addEventListener('keydown', (event) => {
    const { target } = event;
    if (!(target instanceof HTMLElement) || target.matches('input, textarea')) return;
    if (!isCopyKey(event)) return;
    const [text, what] = focusedText(target) ?? [];
    if (text && what) void copyText(text, what);
  });
}
