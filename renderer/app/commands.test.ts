import { expect, test, vi } from 'vitest';
import { matchesShortcut } from '../ui/shortcut.ts';

vi.mock('../state/engine/connection.ts', () => ({}));
vi.stubGlobal('navigator', { platform: 'Linux' });
vi.stubGlobal('matchMedia', () => ({ addEventListener() {} }));
const { COMMANDS } = await import('./commands.ts');

/** Those of text fields, and of the native menu's own items. */
const TAKEN = [...'ACVXZYQWRMH0-=', 'Shift+Z'].map((key) => `CmdOrCtrl+${key}`).concat('F11');

function pressOf(shortcut) {
  const parts = shortcut.split('+');
  const [ctrlKey, shiftKey, altKey] = ['CmdOrCtrl', 'Shift', 'Alt'].map((name) => parts.includes(name));
  return { key: parts.at(-1), ctrlKey, shiftKey, altKey, metaKey: false };
}

test('no key press means two things', () => {
  const all = [
    ...COMMANDS.filter(({ shortcut }) => shortcut),
    ...TAKEN.map((shortcut) => ({ id: shortcut, shortcut })),
  ];
  for (const { id, shortcut } of all) {
    const matching = all.filter((other) => matchesShortcut(other.shortcut, pressOf(shortcut), false));
    expect(
      matching.map((other) => other.id),
      shortcut,
    ).toEqual([id]);
  }
});

test('no two commands share an id or a title', () => {
  for (const name of ['id', 'title']) {
    const values = COMMANDS.map((command) => command[name]);
    expect(values).toEqual([...new Set(values)]);
  }
});
