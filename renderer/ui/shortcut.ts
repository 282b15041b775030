// A shortcut is in Electron's accelerator notation, such as `CmdOrCtrl+Shift+L` or `Alt+Down`.
type Keys = Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'shiftKey' | 'altKey'>;

const KEY_NAMES: Record<string, string> = { Up: '↑', Down: '↓', Left: '←', Right: '→', Escape: 'Esc' };
const MAC_NAMES: Record<string, string> = { CmdOrCtrl: '⌘', Shift: '⇧', Alt: '⌥' };

export function matchesShortcut(shortcut: string, keys: Keys, mac: boolean): boolean {
  const parts = shortcut.split('+');
  const key = parts.at(-1) ?? '';
  const primary = parts.includes('CmdOrCtrl');
  // Many layouts need Shift to type a digit or a sign.
  const shiftIsFree = /^[^a-z]$/i.test(key);
  return (
    keys.key.replace(/^Arrow/, '').toLowerCase() === key.toLowerCase() &&
    keys.metaKey === (primary && mac) &&
    keys.ctrlKey === (primary && !mac) &&
    (shiftIsFree || keys.shiftKey === parts.includes('Shift')) &&
    keys.altKey === parts.includes('Alt')
  );
}

export function shortcutText(shortcut: string, mac: boolean): string {
  const names: Record<string, string> = { ...KEY_NAMES, ...(mac ? MAC_NAMES : { CmdOrCtrl: 'Ctrl' }) };
  return shortcut
    .split('+')
    .map((part) => names[part] ?? part)
    .join(mac ? '' : '+');
}
