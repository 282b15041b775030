// Remakes docs/images from real clients, a real broker and the built app.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from '@playwright/test';
import setUpLab from '../lab/global-setup.ts';
import { attachLab, type Lab } from '../lab/lab.ts';
import { unsecuredToken } from '../lab/users.ts';
import { App } from './app.ts';
import { answerNatively } from './check-form.ts';
import { writeBilling } from './programs.ts';
import { failToLogIn, produceAndConsume, SCRAM, WRONG_PASSWORD } from './traffic.ts';

/** Long enough for every pane to have asked the engine again. */
const SETTLE_MS = 1000;

async function shoot(app: App, name: string): Promise<void> {
  await app.page.mouse.move(0, 0);
  await app.page.waitForTimeout(SETTLE_MS);
  const path = fileURLToPath(new URL(`../../docs/images/${name}.png`, import.meta.url));
  await app.page.screenshot({ path });
  console.log(path);
}

async function shootRun(app: App, lab: Lab, folder: string): Promise<void> {
  await writeBilling(folder, lab, WRONG_PASSWORD);
  await answerNatively(app, 'Run');
  await app.submitCommand('node billing.js', folder);
  await expect(app.topBar).toContainText('Exit code 3', { timeout: 30_000 });
  await app.button('Show why').click();
  await shoot(app, 'run');
  await app.button('New capture').click();
  await app.button('Don’t save').click();
  await app.page.getByLabel('Working folder').fill('~/billing');
  await shoot(app, 'start');
}

async function shootAll(app: App, lab: Lab, folder: string): Promise<void> {
  await app.resize(1440, 860);
  await app.setTheme('dark');
  await shootRun(app, lab, folder);
  const address = await app.startProxy(lab.address('sasl'), {
    'Listen address': '',
    'Version caps': 'Fetch=4..9',
  });
  await shoot(app, 'waiting');

  await produceAndConsume(lab, address);
  await app.goToTop();
  await app.rows('ApiVersions', 'rewritten').first().click();
  await app.field('MaxVersion').first().click();
  await shoot(app, 'frames');
  await app.showView('Records');
  await app.recordRows('produced', 'record-1').click();
  await shoot(app, 'records');
  await app.showView('Frames');

  const token = unsecuredToken({ exp: Math.floor(Date.now() / 1000) - 600 });
  await failToLogIn('confluent-kafka', address, 'checkout-api', { mechanism: 'OAUTHBEARER', token });
  await failToLogIn('kafka-python-2.0.2', address, 'invoice-export', { ...SCRAM, password: WRONG_PASSWORD });
  await app.findings.getByRole('button', { name: /invoice-export/ }).click();
  await app.steps.getByRole('option', { name: /Client final/ }).click();
  await shoot(app, 'handshake');

  await app.button('Compare with a working login').click();
  await shoot(app, 'diff');
  await app.showView('Versions');
  await shoot(app, 'versions');
  await app.chooseFile(
    fileURLToPath(new URL('../../fixtures/scenarios/frozen-member--sarama.kaftap', import.meta.url)),
  );
  await app.page.keyboard.press('ControlOrMeta+o');
  await app.button('Don’t save').click();
  await app.findings.getByRole('button', { name: /Group session timed out/ }).click();
  await shoot(app, 'groups');
  expect(app.pageErrors).toEqual([]);
}

const stopLab = await setUpLab();
const folder = await mkdtemp(join(tmpdir(), 'kaftap-screenshots-'));
try {
  const app = await App.launch({ folder });
  await shootAll(app, attachLab(), folder).finally(() => app.quit());
} finally {
  await rm(folder, { recursive: true, force: true });
  await stopLab();
}
