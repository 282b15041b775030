import { Menu, type MenuItemConstructorOptions, nativeTheme } from 'electron';
import type { MenuEntry } from '../../shared/api/host.ts';
import type { Settings, SettingValues } from './settings.ts';

const THEMES: [SettingValues['theme'], string][] = [
  ['system', 'System'],
  ['light', 'Light'],
  ['dark', 'Dark'],
];

const EDIT_ROLES = ['undo', 'redo', 'cut', 'copy', 'paste', 'selectAll'] as const;

const SEPARATOR: MenuItemConstructorOptions = { type: 'separator' };

function themeItems(settings: Settings): MenuItemConstructorOptions[] {
  return THEMES.map(([theme, label]) => ({
    id: `theme-${theme}`,
    label,
    type: 'radio',
    checked: settings.values.theme === theme,
    click: () => {
      nativeTheme.themeSource = theme;
      settings.update({ theme });
    },
  }));
}

/** The window's commands, around the items that only a desktop has. */
export function installMenu(entries: MenuEntry[], settings: Settings, run: (id: string) => void): void {
  const itemsOf = (menu: MenuEntry['menu']): MenuItemConstructorOptions[] =>
    entries
      .filter((entry) => entry.menu === menu)
      .map(({ id, title, shortcut, enabled }) => ({
        id,
        label: title,
        enabled,
        accelerator: shortcut,
        registerAccelerator: false,
        click: () => run(id),
      }));
  const mac = process.platform === 'darwin';
  const template: MenuItemConstructorOptions[] = [
    { label: '&File', submenu: [...itemsOf('File'), SEPARATOR, { role: mac ? 'close' : 'quit' }] },
    { label: '&Edit', submenu: [...EDIT_ROLES.map((role) => ({ role })), SEPARATOR, ...itemsOf('Edit')] },
    {
      label: '&View',
      submenu: [
        ...itemsOf('View'),
        SEPARATOR,
        { label: 'Theme', submenu: themeItems(settings) },
        SEPARATOR,
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'resetZoom' },
        { role: 'togglefullscreen' },
        SEPARATOR,
        { role: 'reload', label: 'Reload Window' },
      ],
    },
    { label: '&Go', submenu: itemsOf('Go') },
    { label: '&Capture', submenu: itemsOf('Capture') },
  ];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate(mac ? [{ role: 'appMenu' }, ...template, { role: 'windowMenu' }] : template),
  );
}
