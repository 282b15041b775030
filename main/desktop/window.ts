import { fileURLToPath } from 'node:url';
import { BrowserWindow, dialog, nativeTheme, type Rectangle, screen } from 'electron';
import type { Channel } from '../../shared/api/host.ts';
import { IPC_CHANNEL } from './ipc-channel.ts';
import { ORIGIN } from './security.ts';
import type { Settings } from './settings.ts';

/** A renderer that dies again within this time would only loop, so the user is asked. */
const CRASH_LOOP_MS = 5000;

/** The screen that a window was on may be gone. */
function onScreen(bounds: Rectangle): Rectangle {
  const area = screen.getDisplayMatching(bounds).workArea;
  const width = Math.min(bounds.width, area.width);
  const height = Math.min(bounds.height, area.height);
  return {
    x: Math.max(area.x, Math.min(bounds.x, area.x + area.width - width)),
    y: Math.max(area.y, Math.min(bounds.y, area.y + area.height - height)),
    width,
    height,
  };
}

export function createWindow(settings: Settings): BrowserWindow {
  const { bounds, maximized } = settings.values;
  const window = new BrowserWindow({
    ...(bounds ? onScreen(bounds) : { width: 1440, height: 900 }),
    minWidth: 800,
    minHeight: 520,
    title: 'Kaftap',
    icon: fileURLToPath(new URL('./icon.png', import.meta.url)),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#0f1216' : '#ffffff',
    webPreferences: {
      preload: fileURLToPath(new URL('./preload.cjs', import.meta.url)),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  if (maximized) window.maximize();
  window.on('close', () =>
    settings.update({ bounds: window.getNormalBounds(), maximized: window.isMaximized() }),
  );
  reloadAfterCrash(window);
  return window;
}

export function loadPage(window: BrowserWindow): Promise<void> {
  return window.loadURL(`${ORIGIN}/index.html`);
}

/** The page holds nothing but a view of the engine, so traffic and the capture are not touched. */
function reloadAfterCrash(window: BrowserWindow): void {
  let lastCrash = 0;
  window.webContents.on('render-process-gone', async (_event, { reason }) => {
    if (reason === 'clean-exit') return;
    const looping = Date.now() - lastCrash < CRASH_LOOP_MS;
    lastCrash = Date.now();
    if (looping) {
      const { response } = await dialog.showMessageBox(window, {
        type: 'error',
        message: `The window keeps crashing (${reason})`,
        detail: 'Traffic is still relayed and recorded.',
        buttons: ['Reload', 'Quit'],
      });
      if (response === 1) return window.close();
    }
    // Electron can crash when a page is loaded from inside this event.
    setImmediate(() => window.isDestroyed() || window.webContents.reload());
  });
}

/** Accepts messages only from the top frame of this window, and only while it shows our own page. */
export function channelTo(window: BrowserWindow, name: string = IPC_CHANNEL): Channel {
  const contents = window.webContents;
  return {
    post(message) {
      if (!contents.isDestroyed() && !contents.isCrashed()) contents.send(name, message);
    },
    on(listener) {
      contents.ipc.on(name, ({ senderFrame }, message) => {
        if (senderFrame === contents.mainFrame && senderFrame.origin === ORIGIN) listener(message);
      });
    },
  };
}
