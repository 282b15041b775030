// Drives the built desktop app. Specs get one from fixtures.ts.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { _electron, type ElectronApplication, expect, type Page } from '@playwright/test';
import { WindowPage } from './window-page.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export interface LaunchOptions {
  /** Holds the app's settings. Launch twice with one folder to see what is remembered. */
  folder: string;
  args?: string[];
  /** The app's folder, by default this checkout. */
  root?: string;
  /** A packaged app, in place of Electron and `root`. */
  packaged?: string;
  /** In place of the test's own environment. */
  env?: Record<string, string>;
}

export class App extends WindowPage {
  readonly electron: ElectronApplication;
  #closed = false;

  static async launch({ folder, args = [], root = ROOT, packaged, env }: LaunchOptions): Promise<App> {
    const electron = await _electron.launch({
      // Electron's package resolves to its binary, and honours ELECTRON_OVERRIDE_DIST_PATH.
      executablePath: packaged ?? String((await import('electron')).default),
      args: [
        ...(packaged ? [] : [root]),
        '--disable-gpu',
        '--disable-background-networking',
        `--user-data-dir=${join(folder, 'profile')}`,
        ...args,
      ],
      // Chromium's sandbox refuses to run as root.
      chromiumSandbox: process.getuid?.() !== 0,
      env,
      colorScheme: null,
    });
    const app = new App(electron, await electron.firstWindow());
    await app.page.getByRole('heading', { name: 'Kaftap', exact: true }).waitFor();
    return app;
  }

  constructor(electron: ElectronApplication, page: Page) {
    super(page);
    this.electron = electron;
    electron.on('close', () => {
      this.#closed = true;
    });
  }

  /** Clicks the native menu item of a command, once it is enabled. */
  async menu(id: string): Promise<void> {
    const enabled = () =>
      this.electron.evaluate(({ Menu }, id) => Menu.getApplicationMenu()?.getMenuItemById(id)?.enabled, id);
    await expect.poll(enabled).toBe(true);
    await this.electron.evaluate(
      ({ Menu }, id) => Menu.getApplicationMenu()?.getMenuItemById(id)?.click(),
      id,
    );
  }

  async setTheme(theme: 'light' | 'dark'): Promise<void> {
    await this.menu(`theme-${theme}`);
    await this.page.waitForFunction((theme) => matchMedia(`(prefers-color-scheme: ${theme})`).matches, theme);
  }

  async resize(width: number, height: number): Promise<void> {
    await this.page.setViewportSize({ width, height });
  }

  /** Playwright cannot reach a native dialog, so the open and save dialogs are made to choose this file. */
  async chooseFile(path: string): Promise<void> {
    await this.electron.evaluate(({ dialog }, path) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
      dialog.showSaveDialog = async () => ({ canceled: false, filePath: path });
    }, path);
  }

  clipboard(): Promise<string> {
    return this.electron.evaluate(({ clipboard }) => clipboard.readText());
  }

  /** Quits without the question about unsaved traffic. */
  async quit(): Promise<void> {
    if (this.#closed) return;
    const closed = this.electron.waitForEvent('close');
    await this.electron.evaluate(({ BrowserWindow }) => {
      setImmediate(() => BrowserWindow.getAllWindows()[0]?.destroy());
    });
    await closed;
  }
}
