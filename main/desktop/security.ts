// Electron's security checklist, apart from the window's own preferences and the fuses.
import { readdir, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { app, protocol, session } from 'electron';
import { CONTENT_POLICY } from '../../shared/api/content-policy.ts';

const SCHEME = 'kaftap';
export const ORIGIN = `${SCHEME}://app`;

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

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

/** Serves the files in dist/renderer by name, so no path is ever built from a URL. */
export async function serveRenderer(): Promise<void> {
  const folder = new URL('./renderer/', import.meta.url);
  const names = await readdir(folder);
  protocol.handle(SCHEME, async ({ url }) => {
    const name = names.find((candidate) => url === `${ORIGIN}/${candidate}`);
    const type = name && CONTENT_TYPES[extname(name)];
    if (!name || !type) return new Response(null, { status: 404 });
    return new Response(await readFile(new URL(name, folder)), {
      headers: {
        'content-type': type,
        'content-security-policy': CONTENT_POLICY,
        'x-content-type-options': 'nosniff',
      },
    });
  });
}
