// The desktop front. This thread only passes checked messages and shows native dialogs.
import { join, resolve } from 'node:path';
import { app, type BrowserWindow, clipboard, nativeTheme } from 'electron';
import type { HostApi } from '../../shared/api/host.ts';
import { serveWindow } from '../../shared/api/serve-window.ts';
import { chooseAndOpen, chooseAndSave, mayCloseCapture } from './capture-dialogs.ts';
import { type DesktopEngine, startEngineThread } from './engine-client.ts';
import { installMenu } from './menu.ts';
import { confineSession, confineWebContents, serveRenderer } from './security.ts';
import { Settings } from './settings.ts';
import { channelTo, createWindow, loadPage } from './window.ts';

const MAX_RECENT_TARGETS = 6;

/** In a checkout the first plain argument is the app's own folder: `electron . FILE`. */
function fileArgument(): string | undefined {
  const plain = process.argv.slice(1).filter((argument) => !argument.startsWith('-'));
  const file = plain[process.defaultApp ? 1 : 0];
  return file && resolve(file);
}

/** Quitting closes the window first, so this one question covers both. */
function askBeforeClosing(window: BrowserWindow, engine: DesktopEngine): void {
  let asking = false;
  window.on('close', async (event) => {
    event.preventDefault();
    if (asking) return;
    asking = true;
    const agreed = await mayCloseCapture(window, engine, 'Quit').finally(() => {
      asking = false;
    });
    if (agreed) window.destroy();
  });
}

async function run(): Promise<void> {
  const engine = startEngineThread();
  app.on(
    'window-all-closed',
    () =>
      void engine
        .shutDown()
        .catch(console.error)
        .finally(() => app.quit()),
  );

  let launchFile = fileArgument();
  let openFile = (path: string): void => {
    launchFile = path;
  };
  // macOS names a file by this event, which may come before the app is ready.
  app.on('open-file', (event, path) => {
    event.preventDefault();
    openFile(path);
  });

  await app.whenReady();
  confineSession();
  await serveRenderer();
  const settings = new Settings(join(app.getPath('userData'), 'settings.json'));
  nativeTheme.themeSource = settings.values.theme;

  const window = createWindow();
  let launch = launchFile ? engine.openCapture(launchFile) : null;
  const host: HostApi = {
    chooseAndOpen: () => chooseAndOpen(window, engine),
    chooseAndSave: () => chooseAndSave(window, engine),
    recentTargets: async () => settings.values.recentTargets,
    rememberTarget: async (target) => {
      const targets = new Set([target, ...settings.values.recentTargets]);
      settings.update({ recentTargets: [...targets].slice(0, MAX_RECENT_TARGETS) });
    },
    copyText: async (text) => clipboard.writeText(text),
    setMenu: async (entries) => installMenu(entries, settings, page.runCommand),
    takeLaunchRefusal: async () => {
      const outcome = await launch;
      launch = null;
      return outcome?.ok === false ? outcome.message : null;
    },
  };
  const page = serveWindow(channelTo(window), engine, host);
  openFile = async (path) => {
    if (!(await mayCloseCapture(window, engine, 'Open'))) return;
    const outcome = await engine.openCapture(path);
    if (!outcome.ok) page.showError(outcome.message);
  };

  installMenu([], settings, page.runCommand);
  askBeforeClosing(window, engine);
  await loadPage(window);
}

confineWebContents();
// Not awaited: Electron becomes ready only after this module has finished loading.
void run();
