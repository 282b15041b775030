// Drives "Check a login", under either front.
import type { Locator } from '@playwright/test';
import type { App } from './app.ts';
import type { WindowPage } from './window-page.ts';

export function checkForm({ page }: WindowPage): Locator {
  return page.getByRole('dialog', { name: 'Check a login' });
}

export function checkReport({ page }: WindowPage): Locator {
  return page.getByRole('region', { name: 'Check', exact: true });
}

/** Fills the open form by label, in order, and submits it. */
export async function submitCheck(window: WindowPage, fields: Record<string, string> = {}): Promise<void> {
  const form = checkForm(window);
  for (const [label, value] of Object.entries(fields)) {
    const field = form.getByLabel(label, { exact: true });
    await (['Login', 'Token source'].includes(label) ? field.selectOption(value) : field.fill(value));
  }
  await form.getByRole('button', { name: 'Check', exact: true }).click();
}

/** Playwright cannot reach a native question, so it gets this answer. Returns a way to read what was asked. */
export async function answerNatively({ electron }: App, button: string): Promise<() => Promise<string[]>> {
  const asked = await electron.evaluateHandle(({ dialog }, button) => {
    const details: string[] = [];
    dialog.showMessageBox = async (_window, { buttons, detail }) => {
      details.push(detail);
      return { response: buttons.indexOf(button), checkboxChecked: false };
    };
    return details;
  }, button);
  return () => asked.jsonValue();
}
