// Asks for the user's consent in native dialogs, which a page can neither fake nor answer.
import { type BrowserWindow, dialog } from 'electron';
import { printable } from '../../shared/format.ts';
import { UserError } from '../../shared/user-error.ts';
import type { CheckFront } from '../check/window-checks.ts';

/** The user must be able to read all that they allow. */
const MAX_ACTION_LENGTH = 2000;
const CONFIGURATIONS = {
  name: 'Client configurations',
  extensions: ['properties', 'conf', 'config', 'cfg', 'yaml', 'yml', 'json', 'env'],
};

export function desktopCheckFront(window: BrowserWindow): CheckFront {
  const allowed = new Set<string>();
  return {
    foreign: false,
    async chooseFile(use) {
      const { filePaths } = await dialog.showOpenDialog(window, {
        title: 'Import a client’s configuration',
        properties: ['openFile', 'showHiddenFiles'],
        filters: [CONFIGURATIONS, { name: 'All files', extensions: ['*'] }],
      });
      const [path] = filePaths;
      return path ? use(path) : null;
    },
    async allows(action, target) {
      if (action.length > MAX_ACTION_LENGTH)
        throw new UserError('The token source is too long to show. Put it in a script');
      const key = JSON.stringify([action, target]);
      if (allowed.has(key)) return true;
      const { response } = await dialog.showMessageBox(window, {
        type: 'question',
        message: 'Allow this token source?',
        detail: `Kaftap would ${printable(action, MAX_ACTION_LENGTH)}\n\nThe token goes to ${printable(target)}.`,
        buttons: ['Allow', 'Cancel'],
        defaultId: 1,
        cancelId: 1,
        noLink: true,
      });
      if (response === 0) allowed.add(key);
      return response === 0;
    },
  };
}
