import { release } from 'node:os';
import { app, type BrowserWindow, clipboard, dialog } from 'electron';

export async function showAbout(window: BrowserWindow): Promise<void> {
  const { electron, chrome, node } = process.versions;
  const message = `Kaftap ${app.getVersion()}`;
  const versions = [
    `Electron ${electron}`,
    `Chromium ${chrome}`,
    `Node ${node}`,
    `${process.platform} ${process.arch} ${release()}`,
  ].join('\n');
  const { response } = await dialog.showMessageBox(window, {
    title: 'About Kaftap',
    message,
    detail: `${versions}\n\nApache License 2.0. No telemetry and no update check.`,
    buttons: ['OK', 'Copy Versions'],
    noLink: true,
  });
  if (response === 1) clipboard.writeText(`${message}\n${versions}`);
}
