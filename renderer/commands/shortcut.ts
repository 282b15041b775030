type Keys = Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'shiftKey' | 'altKey'>;

/** `shortcut` is in Electron's accelerator notation, such as `CmdOrCtrl+Shift+L` or `Alt+Down`. */
export function matchesShortcut(shortcut: string, keys: Keys, mac: boolean): boolean {
  const parts = shortcut.split('+');
  const primary = parts.includes('CmdOrCtrl');
  return (
    keys.key.replace(/^Arrow/, '').toLowerCase() === parts.at(-1)?.toLowerCase() &&
    keys.metaKey === (primary && mac) &&
    keys.ctrlKey === (primary && !mac) &&
    keys.shiftKey === parts.includes('Shift') &&
    keys.altKey === parts.includes('Alt')
  );
}
