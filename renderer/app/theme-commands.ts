// The theme in a browser. The desktop app has a menu for it, which also sets the window's frame.
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Command } from '../state/command.ts';

/** Values of the CSS property `color-scheme`. */
const SCHEMES = { System: 'light dark', Light: 'light', Dark: 'dark' };

const useTheme = create<{ scheme: string }>()(persist(() => ({ scheme: SCHEMES.System }), { name: 'theme' }));

export const THEME_COMMANDS: Command[] = Object.entries(SCHEMES).map(([name, scheme]) => ({
  id: `theme-${name.toLowerCase()}`,
  title: `Theme: ${name}`,
  menu: 'View',
  run: () => useTheme.setState({ scheme }),
}));

export function followTheme(): void {
  const apply = (): void =>
    document.documentElement.style.setProperty('color-scheme', useTheme.getState().scheme);
  useTheme.subscribe(apply);
  apply();
}
