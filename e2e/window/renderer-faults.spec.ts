import type { App } from './app.ts';
import { expect, test } from './fixtures.ts';
import { heartbeatClient, startHeartbeatPeer } from './flood.ts';

/** Asked through the main process, as Playwright's handle on a page does not outlive a crash. */
function statusText(app: App): Promise<string> {
  return app.electron.evaluate(({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    if (webContents.isCrashed() || webContents.isLoading()) return '';
    // A page that is dead, but not yet known to be, never answers.
    return Promise.race([
      webContents.executeJavaScript('document.querySelector("footer")?.textContent ?? ""'),
      new Promise((resolve) => setTimeout(resolve, 2000, '')),
    ]);
  });
}

test('traffic is relayed and recorded while the renderer is frozen, and across its crash', async ({
  app,
}) => {
  const client = heartbeatClient(await app.startProxy(await startHeartbeatPeer()));
  const renderer = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getOSProcessId(),
  );

  process.kill(renderer, 'SIGSTOP');
  await client.send(10_000).finally(() => process.kill(renderer, 'SIGCONT'));
  await expect(app.statusBar).toContainText('20,000 frames');

  process.kill(renderer, 'SIGKILL');
  await client.send(10_000);
  await expect.poll(() => statusText(app)).toContain('40,000 frames');
  client.close();
});
