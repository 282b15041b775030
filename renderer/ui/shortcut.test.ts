import { expect, test } from 'vitest';
import { matchesShortcut, shortcutText } from './shortcut.ts';

const keys = (key, held = {}) => ({
  key,
  ctrlKey: false,
  metaKey: false,
  shiftKey: false,
  altKey: false,
  ...held,
});

test('the primary key is Command on a Mac and Control elsewhere', () => {
  expect(matchesShortcut('CmdOrCtrl+K', keys('k', { metaKey: true }), true)).toBe(true);
  expect(matchesShortcut('CmdOrCtrl+K', keys('k', { ctrlKey: true }), true)).toBe(false);
  expect(matchesShortcut('CmdOrCtrl+K', keys('k', { ctrlKey: true }), false)).toBe(true);
});

test('Shift tells letters and named keys apart', () => {
  expect(matchesShortcut('CmdOrCtrl+L', keys('L', { ctrlKey: true, shiftKey: true }), false)).toBe(false);
  expect(matchesShortcut('F8', keys('F8', { shiftKey: true }), false)).toBe(false);
  expect(matchesShortcut('Shift+F8', keys('F8', { shiftKey: true }), false)).toBe(true);
});

test('a digit or sign matches on a layout that types it with Shift', () => {
  expect(matchesShortcut('CmdOrCtrl+/', keys('/', { ctrlKey: true, shiftKey: true }), false)).toBe(true);
  expect(matchesShortcut('CmdOrCtrl+2', keys('2', { ctrlKey: true, shiftKey: true }), false)).toBe(true);
});

test('a shortcut is written as each system writes it', () => {
  expect(shortcutText('CmdOrCtrl+Shift+L', false)).toBe('Ctrl+Shift+L');
  expect(shortcutText('CmdOrCtrl+Shift+L', true)).toBe('⌘⇧L');
});
