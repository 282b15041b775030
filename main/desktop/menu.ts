import { app, Menu, type MenuItemConstructorOptions, nativeTheme } from 'electron';
import type { MenuEntry } from '../../shared/api/host.ts';
import type { Settings, SettingValues } from './settings.ts';

const THEMES: [SettingValues['theme'], string][] = [
  ['system', 'System'],
  ['light', 'Light'],
  ['dark', 'Dark'],
];

const EDIT_ROLES = ['undo', 'redo', 'cut', 'copy', 'paste', 'selectAll'] as const;

const SEPARATOR: MenuItemConstructorOptions = { type: 'separator' };

interface MenuActions {
  run(command: string): void;
  open(path: string): void;
  about(): void;
}

function recentItems(settings: Settings, open: MenuActions['open']): MenuItemConstructorOptions[] {
  const { recentFiles } = settings.values;
  return [
    // A lone & would mark the next letter as the item's key.
    ...recentFiles.map((path, index) => ({
      id: `recent-${index}`,
      label: path.replaceAll('&', '&&'),
      click: () => open(path),
    })),
    SEPARATOR,
    {
      label: 'Clear Recent Files and Targets',
      click: () => {
        settings.update({ recentFiles: [], recentTargets: [] });
        app.clearRecentDocuments();
      },
    },
  ];
}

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
function installMenu(entries: MenuEntry[], settings: Settings, { run, open, about }: MenuActions): void {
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
    {
      label: '&File',
      submenu: [
        ...itemsOf('File'),
        SEPARATOR,
        { label: 'Open Recent', submenu: recentItems(settings, open) },
        SEPARATOR,
        { role: mac ? 'close' : 'quit' },
      ],
    },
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
  const help: MenuItemConstructorOptions = {
    role: 'help',
    submenu: [{ id: 'about', label: 'About Kaftap', click: about }],
  };
  Menu.setApplicationMenu(
    Menu.buildFromTemplate(
      mac ? [{ role: 'appMenu' }, ...template, { role: 'windowMenu' }, help] : [...template, help],
    ),
  );
}

/** Keeps the menu in step with the settings, and with the commands given to the function that it returns. */
export function keepMenu(settings: Settings, actions: MenuActions): (entries: MenuEntry[]) => void {
  let commands: MenuEntry[] = [];
  const install = (): void => installMenu(commands, settings, actions);
  settings.onChange = install;
  install();
  return (entries) => {
    commands = entries;
    install();
  };
}
