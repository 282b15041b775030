// biome-ignore-all lint/performance/useDomNodeTextContent: what is copied is the text as shown, with its breaks
import { copyText } from '../state/messages.ts';
import { takeCopyKey } from '../ui/keys.tsx';

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function cellText(cell: HTMLElement): string {
  // Such as the bars of Versions, which repeat what the other cells say.
  const drawings = [...cell.querySelectorAll<HTMLElement>('div[aria-hidden]')];
  const text = drawings.reduce(
    (rest, drawing) => rest.replace(`${drawing.innerText}\n`, ''),
    `${cell.innerText}\n`,
  );
  return cell.querySelector('input')?.value ?? oneLine(text);
}

/** With tabs between the cells, as a spreadsheet takes it. */
function rowText(row: HTMLTableRowElement): string {
  return [...row.cells].map(cellText).join('\t');
}

/** The text to copy, and what to call it. */
function focusedText(focused: HTMLElement): [string, string] | undefined {
  const row = focused.closest('tr');
  if (row) return [rowText(row), 'the row'];
  const line = focused.closest<HTMLElement>('li > label') ?? focused.closest('li');
  if (line && !focused.hasAttribute('tabindex')) return [oneLine(line.innerText), 'the line'];
  // Lists, their items and the parts that scroll have a tabindex. Plain buttons have none.
  if (!focused.matches('[tabindex]:not([role="tab"], [role="separator"])')) return undefined;
  const item = document.getElementById(focused.getAttribute('aria-activedescendant') ?? '');
  if (item) return [oneLine(item.innerText), 'the line'];
  if (focused.ariaValueText) return [focused.ariaValueText, 'the line'];
  if (focused.matches('button')) return [focused.ariaLabel ?? oneLine(focused.innerText), 'the line'];
  const rows = [...focused.querySelectorAll('tr')];
  if (rows.length > 0) return [rows.map(rowText).join('\n'), 'the table'];
  return [focused.innerText, 'the text'];
}

/** The copy key copies what has the focus as it is shown, unless its list has copied something better. */
export function copyFocusedOnKey(): void {
  window.addEventListener('keydown', (event) => {
    const { target } = event;
    if (!(target instanceof HTMLElement) || target.matches('input:not([type="checkbox"]), textarea')) return;
    if (!takeCopyKey(event)) return;
    const [text, what] = focusedText(target) ?? [];
    if (text && what) void copyText(text, what);
  });
}
