// Drives the built desktop app. Specs get one from fixtures.ts.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import AxeBuilder from '@axe-core/playwright';
import { _electron, type ElectronApplication, expect, type Locator, type Page } from '@playwright/test';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export interface LaunchOptions {
  /** Holds the app's settings. Launch twice with one folder to see what is remembered. */
  folder: string;
  args?: string[];
  /** The app's folder, by default this checkout. */
  root?: string;
}

export class App {
  /** Uncaught exceptions and console errors of the page, CSP violations among them. */
  readonly pageErrors: string[] = [];
  readonly electron: ElectronApplication;
  readonly page: Page;
  #closed = false;

  static async launch({ folder, args = [], root = ROOT }: LaunchOptions): Promise<App> {
    const electron = await _electron.launch({
      // Electron's package resolves to its binary, and honours ELECTRON_OVERRIDE_DIST_PATH.
      executablePath: String((await import('electron')).default),
      args: [
        root,
        '--disable-gpu',
        '--disable-background-networking',
        `--user-data-dir=${join(folder, 'profile')}`,
        ...args,
      ],
      // Chromium's sandbox refuses to run as root.
      chromiumSandbox: process.getuid?.() !== 0,
      colorScheme: null,
    });
    const app = new App(electron, await electron.firstWindow());
    await app.page.getByRole('heading', { name: 'Kaftap', exact: true }).waitFor();
    return app;
  }

  constructor(electron: ElectronApplication, page: Page) {
    this.electron = electron;
    this.page = page;
    page.setDefaultTimeout(30_000);
    electron.on('close', () => {
      this.#closed = true;
    });
    page.on('pageerror', (error) => this.pageErrors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && this.pageErrors.push(message.text()));
  }

  get frames(): Locator {
    return this.page.getByRole('grid', { name: 'Frames' });
  }

  get details(): Locator {
    return this.page.getByRole('region', { name: 'Details' });
  }

  get findings(): Locator {
    return this.page.getByRole('region', { name: 'Findings' });
  }

  /** The Handshake view's diagram. */
  get steps(): Locator {
    return this.page.getByRole('listbox', { name: 'Steps' });
  }

  get stepDetail(): Locator {
    return this.page.getByRole('region', { name: 'Step', exact: true });
  }

  stage(name: string): Locator {
    return this.page.getByRole('list', { name: 'Stages' }).getByRole('listitem').filter({ hasText: name });
  }

  get statusBar(): Locator {
    return this.page.getByRole('contentinfo');
  }

  /** The rows on screen that hold all of these texts. */
  rows(...texts: (string | RegExp)[]): Locator {
    const all = this.frames.getByRole('rowgroup').getByRole('row');
    return texts.reduce((rows, hasText) => rows.filter({ hasText }), all);
  }

  /** An entry of the connection list. */
  scope(name: string | RegExp): Locator {
    return this.page.getByRole('region', { name: 'Connections' }).getByRole('button', { name });
  }

  /** A line of the field tree. */
  field(name: string): Locator {
    return this.details.getByRole('treeitem', { name: new RegExp(`^${name}\\b`) });
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  /** Goes to a tab beside the sidebar, such as Handshake. */
  async showView(name: string): Promise<void> {
    await this.page.getByRole('tablist', { name: 'Views' }).getByRole('tab', { name }).click();
  }

  /** What axe finds serious or critical on the page as it is, one line for each element. */
  async axeViolations(): Promise<string[]> {
    // Axe's usual mode opens a second page, which Electron does not allow.
    const { violations } = await new AxeBuilder({ page: this.page }).setLegacyMode().analyze();
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
  }

  /** Fills in the start screen, with `fields` by label, and submits it. It listens on a free port unless told. */
  async submitStart(target: string, fields: Record<string, string> = {}): Promise<void> {
    if (!(await this.page.getByLabel('Listen address').isVisible()))
      await this.page.getByText('Further options').click();
    const values = { 'Broker address': target, 'Listen address': '127.0.0.1:0', ...fields };
    for (const [name, value] of Object.entries(values)) {
      await this.page.getByRole('textbox', { name, exact: true }).fill(value);
    }
    await this.button('Start proxy').click();
  }

  /** Returns the address that the window tells clients to use. */
  async startProxy(target: string, fields: Record<string, string> = {}): Promise<string> {
    await this.submitStart(target, fields);
    return this.page
      .getByRole('banner')
      .getByTitle('Copy the address for clients')
      .locator('code')
      .innerText();
  }

  /** Selects the first row, and so shows the top of the list. */
  async goToTop(): Promise<void> {
    await expect(this.rows(/\S/).first()).toBeVisible();
    await this.frames.press('Home');
    await expect(this.rows(/\S/).first()).toHaveAttribute('aria-rowindex', '2');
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
