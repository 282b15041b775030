import { expect, test, vi } from 'vitest';
import { matchesShortcut } from '../ui/shortcut.ts';

vi.mock('../state/engine/connection.ts', () => ({}));
vi.stubGlobal('navigator', { platform: 'Linux' });
vi.stubGlobal('matchMedia', () => ({ addEventListener() {} }));
vi.stubGlobal('window', { kaftap: {} });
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

vi.resetModules();
vi.stubGlobal('window', {});
const inBrowser = (await import('./commands.ts')).COMMANDS;

test('a browser has theme commands, and no shortcut that opens a tab or window', () => {
  const lacking = (ones, others, name) =>
    ones.map((one) => one[name]).filter((value) => !others.some((other) => other[name] === value));
  expect(lacking(COMMANDS, inBrowser, 'shortcut')).toEqual(['CmdOrCtrl+N', 'CmdOrCtrl+T']);
  expect(lacking(COMMANDS, inBrowser, 'id')).toEqual([]);
  expect(lacking(inBrowser, COMMANDS, 'id')).toEqual(['theme-system', 'theme-light', 'theme-dark']);
});

test('no two commands share an id or a title', () => {
  for (const name of ['id', 'title']) {
    const values = COMMANDS.map((command) => command[name]);
    expect(values).toEqual([...new Set(values)]);
  }
});
