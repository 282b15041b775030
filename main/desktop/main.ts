// The desktop front, and Electron's main process. It opens the window, passes the window's validated calls to the
// engine, and shows native dialogs. The engine runs on another thread, in `engine-thread.ts`.

import { join } from 'node:path';
import { app, type BrowserWindow, clipboard, nativeTheme } from 'electron';
import type { Outcome } from '../../shared/api/engine.ts';
import type { HostApi } from '../../shared/api/host.ts';
import { type NamedCapture, named } from '../../shared/api/named-capture.ts';
import { serveWindow } from '../../shared/api/serve-window.ts';
import { Profiles } from '../check/profiles.ts';
import { WindowChecks } from '../check/window-checks.ts';
import { withRecent } from '../front.ts';
import { setUpCalls } from '../proxy/set-ups.ts';
import { showAbout } from './about.ts';
import { CaptureFiles } from './capture-files.ts';
import { desktopCheckFront } from './check-front.ts';
import { startEngineThread } from './engine-client.ts';
import { type LaunchRequest, launchRequest, ownLaunchRequest } from './launch.ts';
import { keepMenu } from './menu.ts';
import { leftovers, offerRecovery } from './recovery.ts';
import { desktopRunCalls } from './run-front.ts';
import { confineSession, confineWebContents, serveRenderer } from './security.ts';
import { Settings } from './settings.ts';
import { channelTo, createWindow, loadPage } from './window.ts';

/** Quitting closes the window first, so this one question covers both. */
function askBeforeClosing(window: BrowserWindow, files: CaptureFiles): void {
  let asking = false;
  window.on('close', async (event) => {
    event.preventDefault();
    if (asking) return;
    asking = true;
    const agreed = await files.mayQuit().finally(() => {
      asking = false;
    });
    if (agreed) window.destroy();
  });
}

async function run(firstRequest: LaunchRequest): Promise<void> {
  const scratch = join(app.getPath('userData'), 'unsaved');
  const crashed = leftovers(scratch);
  const engine = startEngineThread({
    formatsFile: join(app.getPath('userData'), 'formats.json'),
    scratch,
    installedHooks: join(app.getPath('userData'), 'hooks'),
  });
  app.on(
    'window-all-closed',
    () =>
      void engine
        .shutDown()
        .catch(console.error)
        .finally(() => app.quit()),
  );

  let request = firstRequest;
  let follow = (later: LaunchRequest): void => {
    if (later.file || later.demo) request = later;
  };
  // macOS names a file by an event. Either event may come before the app is ready.
  app.on('open-file', (event, file) => {
    event.preventDefault();
    follow({ file });
  });
  app.on('second-instance', (_event, _argv, _folder, data) =>
    follow(launchRequest.safeParse(data).data ?? {}),
  );

  await app.whenReady();
  confineSession();
  await serveRenderer();
  const settings = new Settings(join(app.getPath('userData'), 'settings.json'));
  nativeTheme.themeSource = settings.values.theme;

  const window = createWindow(settings);
  const files = new CaptureFiles(window, engine, settings);
  const open = ({ file, demo }: LaunchRequest, capture: NamedCapture): Promise<Outcome> | null =>
    file ? files.open(file, capture) : demo ? engine.startDemo(capture) : null;
  let launch = open(request, null);
  const plainStart = launch === null;
  const checks = new WindowChecks(engine, new Profiles(join(app.getPath('userData'), 'profiles.json')));
  const host: HostApi = {
    ...checks.callsFor(desktopCheckFront(window)),
    ...desktopRunCalls(window, engine),
    ...setUpCalls(join(app.getPath('userData'), 'set-ups.json')),
    chooseAndOpen: (capture) => files.chooseAndOpen(capture),
    chooseKeyLog: (capture) => files.chooseKeyLog(capture),
    chooseOtherCapture: (capture) => files.chooseOther(capture),
    chooseSaveAndStop: (capture) => files.chooseSaveAndStop(capture),
    chooseAndSave: (capture) => files.chooseAndSave(capture),
    chooseAndExportRecords: (query, capture) => files.chooseAndExportRecords(query, capture),
    chooseAndExport: (wanted, capture) => files.chooseAndExport(wanted, capture),
    openDropped: (capture) => files.openDropped(capture),
    // The desktop writes a saved file itself, so it needs no copies.
    keptCaptures: async () => [],
    openKept: async () => ({ ok: false, message: 'No such capture is kept' }),
    recentTargets: async () => settings.values.recentTargets,
    rememberTarget: async (target) =>
      settings.update({ recentTargets: withRecent(target, settings.values.recentTargets) }),
    copyText: async (text) => clipboard.writeText(text),
    setMenu: async (entries) => setMenu(entries),
    takeLaunchRefusal: async () => {
      const outcome = await launch;
      launch = null;
      return outcome?.ok === false ? outcome.message : null;
    },
  };
  const page = serveWindow(channelTo(window), engine, host);
  follow = async (later) => {
    if (window.isDestroyed()) return;
    if (window.isMinimized()) window.restore();
    window.focus();
    if (!(later.file || later.demo)) return;
    const capture = await files.current();
    if (!(await files.mayClose(capture, 'Open'))) return;
    const outcome = await open(later, named(capture));
    if (outcome?.ok === false) page.showError(outcome.message);
  };
  const setMenu = keepMenu(settings, {
    run: page.runCommand,
    open: (file) => follow({ file }),
    about: () => showAbout(window),
  });

  askBeforeClosing(window, files);
  await loadPage(window);
  if (plainStart) await offerRecovery(window, engine, files, crashed);
}

const request = ownLaunchRequest();
if (app.requestSingleInstanceLock(request)) {
  confineWebContents();
  // Not awaited: Electron becomes ready only after this module has finished loading.
  void run(request);
} else {
  app.quit();
}
