// Electron's security checklist, apart from the window's own preferences and the fuses.
import { app, protocol, session } from 'electron';
import { readPageFiles } from '../page-files.ts';

const SCHEME = 'kaftap';
export const ORIGIN = `${SCHEME}://app`;

/** Must run before the app is ready. */
export function confineWebContents(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-frame-navigate', (event) => event.preventDefault());
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });
}

export function confineSession(): void {
  const { defaultSession } = session;
  defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  defaultSession.setPermissionCheckHandler(() => false);
  // The spell checker would download dictionaries.
  defaultSession.setSpellCheckerEnabled(false);
  defaultSession.setSpellCheckerLanguages([]);
}

export async function serveRenderer(): Promise<void> {
  const files = await readPageFiles(new URL('./renderer/', import.meta.url));
  protocol.handle(SCHEME, ({ url }) => {
    const file = url.startsWith(ORIGIN) && files.get(url.slice(ORIGIN.length));
    return file ? new Response(file.body, { headers: file.headers }) : new Response(null, { status: 404 });
  });
}
