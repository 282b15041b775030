// Drives the page, under either front.
import AxeBuilder from '@axe-core/playwright';
import { expect, type Locator, type Page } from '@playwright/test';

function rowsOf(grid: Locator, texts: (string | RegExp)[]): Locator {
  const all = grid.getByRole('rowgroup').getByRole('row');
  return texts.reduce((rows, hasText) => rows.filter({ hasText }), all);
}

export class WindowPage {
  /** Uncaught exceptions and console errors of the page, CSP violations among them. */
  readonly pageErrors: string[] = [];
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
    page.setDefaultTimeout(30_000);
    page.on('pageerror', (error) => this.pageErrors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && this.pageErrors.push(message.text()));
  }

  get frames(): Locator {
    return this.page.getByRole('grid', { name: 'Frames' });
  }

  get records(): Locator {
    return this.page.getByRole('grid', { name: 'Records' });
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
    return rowsOf(this.frames, texts);
  }

  recordRows(...texts: (string | RegExp)[]): Locator {
    return rowsOf(this.records, texts);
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

  /** Presses a button that opens the page's own file picker, and picks these. */
  async chooseFiles(button: string, ...paths: string[]): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent('filechooser'), this.button(button).click()]);
    await chooser.setFiles(paths);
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

  get topBar(): Locator {
    return this.page.getByRole('banner');
  }

  get output(): Locator {
    return this.page.getByRole('region', { name: 'Output' });
  }

  /** Shows the proxy's options on the start screen. */
  chooseProxy(): Promise<void> {
    return this.button('Proxy').click();
  }

  async submitCommand(line: string, folder: string, target = ''): Promise<void> {
    await this.button('Run a command').click();
    await this.page.getByRole('textbox', { name: 'Command', exact: true }).fill(line);
    await this.page.getByLabel('Working folder').fill(folder);
    await this.page.getByLabel('Broker address, for other runtimes').fill(target);
    await this.button('Run').click();
  }

  /** Fills in the start screen, with `fields` by label, and submits it. It listens on a free port unless told. */
  async submitStart(target: string, fields: Record<string, string> = {}): Promise<void> {
    await this.chooseProxy();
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
}
