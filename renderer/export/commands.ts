import { currentCapture } from '../capture/store.ts';
import type { Command } from '../commands/command.ts';
import { useExport } from './store.ts';

export const exportCapture: Command = {
  id: 'export',
  title: 'Export…',
  menu: 'File',
  shortcut: 'CmdOrCtrl+E',
  enabled: () => currentCapture()?.loading === null,
  run: () => useExport.setState({ open: true, records: false, keepUsers: false }),
};
