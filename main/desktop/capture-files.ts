// Opening and saving. Native dialogs, drops, the launch and the list of recent files are the only sources of a path.

import { app, type BrowserWindow, dialog } from 'electron';
import type { Outcome } from '../../shared/api/engine.ts';
import type { ExportRequest } from '../../shared/api/export.ts';
import { lossesOnClose } from '../../shared/api/losses.ts';
import { type NamedCapture, named } from '../../shared/api/named-capture.ts';
import type { CaptureStatus } from '../../shared/api/status.ts';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { isKeyLog } from '../capture/key-logs.ts';
import {
  guardNewTraffic,
  newCaptureName,
  newExportName,
  newRecordsName,
  saveAndStop,
  withRecent,
} from '../front.ts';
import type { DesktopEngine } from './engine-client.ts';
import { DROP_CHANNEL } from './ipc-channel.ts';
import type { Settings } from './settings.ts';
import { channelTo } from './window.ts';

const SAVED = { name: 'Kaftap captures', extensions: ['kaftap'] };
const OPENED = { name: 'Captures', extensions: ['kaftap', 'pcap', 'pcapng', 'cap', 'gz'] };

export class CaptureFiles {
  private readonly window: BrowserWindow;
  private readonly engine: DesktopEngine;
  private readonly settings: Settings;
  private dropped: unknown;

  constructor(window: BrowserWindow, engine: DesktopEngine, settings: Settings) {
    this.window = window;
    this.engine = engine;
    this.settings = settings;
    channelTo(window, DROP_CHANNEL).on((path) => {
      this.dropped = path;
    });
  }

  async open(path: string, capture: NamedCapture): Promise<Outcome> {
    return this.remember(path, await this.engine.openCapture(path, capture));
  }

  async chooseAndOpen(capture: NamedCapture): Promise<Outcome | null> {
    const unlessNewTraffic = await guardNewTraffic(this.engine);
    const path = await this.chooseCapture('Open a capture');
    return path ? unlessNewTraffic(() => this.open(path, capture)) : null;
  }

  async chooseOther(capture: NamedCapture): Promise<Outcome | null> {
    const path = await this.chooseCapture('Compare with another capture');
    return path ? this.engine.openOtherCapture(path, capture) : null;
  }

  async chooseKeyLog(capture: NamedCapture): Promise<Outcome | null> {
    const { filePaths } = await dialog.showOpenDialog(this.window, {
      title: 'Add a key log',
      properties: ['openFile', 'showHiddenFiles'],
    });
    return filePaths[0] ? this.engine.addKeyLog(filePaths[0], capture) : null;
  }

  async chooseAndSave(capture: NamedCapture): Promise<Outcome | null> {
    const path = await this.choosePlace();
    return path ? this.save(path, capture) : null;
  }

  async chooseSaveAndStop(capture: NamedCapture): Promise<Outcome | null> {
    const path = await this.choosePlace();
    return path ? saveAndStop(this.engine, capture, () => this.save(path, capture)) : null;
  }

  async chooseAndExport(request: ExportRequest, id: NamedCapture): Promise<Outcome | null> {
    const { capture } = await this.engine.settledStatus();
    const path = await this.chooseExportPlace(newExportName(capture, request), request.form);
    return path ? this.engine.exportCapture(request, path, true, id) : null;
  }

  async chooseAndExportRecords(query: RowQuery, id: NamedCapture): Promise<Outcome | null> {
    const { capture } = await this.engine.settledStatus();
    const path = await this.chooseExportPlace(newRecordsName(capture), 'jsonl');
    return path ? this.engine.exportRecords(query, path, true, id) : null;
  }

  private async chooseExportPlace(name: string, ending: string): Promise<string> {
    const { filePath } = await dialog.showSaveDialog(this.window, {
      title: 'Export',
      defaultPath: name,
      properties: ['showOverwriteConfirmation', 'createDirectory'],
      filters: [{ name: `.${ending} files`, extensions: [ending] }],
    });
    return filePath;
  }

  async openDropped(capture: NamedCapture): Promise<Outcome> {
    const path = this.dropped;
    this.dropped = undefined;
    if (typeof path === 'string' && path !== '')
      return (await isKeyLog(path)) ? this.engine.addKeyLog(path, capture) : this.open(path, capture);
    return { ok: false, message: 'What was dropped is not a file on disk: save it first' };
  }

  /** Saves with native dialogs only, as the page may be frozen. Returns the path once the whole capture is there. */
  async saveOrSayWhy(capture: NamedCapture): Promise<string | undefined> {
    const path = await this.choosePlace();
    if (!path) return undefined;
    const outcome = await saveAndStop(this.engine, capture, () => this.save(path, capture));
    if (!outcome.ok) dialog.showErrorBox('The capture was not saved', outcome.message);
    else if (outcome.warning)
      await dialog.showMessageBox(this.window, {
        type: 'warning',
        message: 'The capture was saved',
        detail: outcome.warning,
      });
    return outcome.ok ? path : undefined;
  }

  /** Null too when the engine has died, which must not keep the user from quitting. */
  current(): Promise<CaptureStatus | null> {
    return this.engine.settledStatus().then(
      (status) => status.capture,
      () => null,
    );
  }

  /** The answer holds only for the capture that it was about, so a later one gets its own question. */
  async mayQuit(): Promise<boolean> {
    const capture = await this.current();
    if (!(await this.mayClose(capture, 'Quit'))) return false;
    return named(await this.current()) === named(capture) || this.mayQuit();
  }

  /** Asks natively, so that the question comes even when the page is frozen or gone. */
  async mayClose(capture: CaptureStatus | null, action: 'Quit' | 'Open'): Promise<boolean> {
    const losses = lossesOnClose(capture);
    if (losses.length === 0) return true;
    const buttons = capture?.unsaved ? ['Save…', `${action} without Saving`, 'Cancel'] : [action, 'Cancel'];
    const { response } = await dialog.showMessageBox(this.window, {
      type: 'warning',
      message: action === 'Quit' ? 'Quit Kaftap?' : 'Open another capture?',
      detail: losses.join(' '),
      buttons,
      cancelId: buttons.length - 1,
      noLink: true,
    });
    if (buttons[response] === action) {
      // Nothing was unsaved when the dialog opened, but traffic may have come since.
      const now = await this.current();
      return now?.unsaved && now.id === capture?.id ? this.mayClose(now, action) : true;
    }
    if (buttons[response] !== 'Save…') return buttons[response] !== 'Cancel';
    return (await this.saveOrSayWhy(named(capture))) !== undefined;
  }

  private async chooseCapture(title: string): Promise<string | undefined> {
    const { filePaths } = await dialog.showOpenDialog(this.window, {
      title,
      properties: ['openFile'],
      filters: [OPENED, { name: 'All files', extensions: ['*'] }],
    });
    return filePaths[0];
  }

  private async choosePlace(): Promise<string> {
    const { capture } = await this.engine.settledStatus();
    const { filePath } = await dialog.showSaveDialog(this.window, {
      title: 'Save the capture',
      defaultPath: newCaptureName(capture),
      properties: ['showOverwriteConfirmation', 'createDirectory'],
      filters: [SAVED],
    });
    return filePath;
  }

  /** The path is used as given, since the dialog asked about replacing that file and no other. */
  private async save(path: string, capture: NamedCapture): Promise<Outcome> {
    return this.remember(path, await this.engine.saveCapture(path, true, capture));
  }

  private remember(path: string, outcome: Outcome): Outcome {
    if (outcome.ok) {
      this.settings.update({ recentFiles: withRecent(path, this.settings.values.recentFiles) });
      app.addRecentDocument(path);
    }
    return outcome;
  }
}
