// Opens the built app. Where that cannot run, it says why and serves the same window to a browser.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { electronBinary, hasDisplay, runDesktopApp } from '../main/cli/desktop-app.ts';

const ROOT = new URL('..', import.meta.url);
const DOWNLOAD_MS = 10 * 60_000;

if (hasDisplay() && !electronBinary(ROOT) && !process.env.ELECTRON_OVERRIDE_DIST_PATH) {
  console.error("Downloading Electron's binary, which is needed only once…");
  const installer = fileURLToPath(new URL('node_modules/electron/install.js', ROOT));
  const { status } = spawnSync(process.execPath, [installer], {
    stdio: ['ignore', 'inherit', 'ignore'],
    timeout: DOWNLOAD_MS,
  });
  if (status !== 0) console.error('The download failed. To see why, run: npx install-electron');
}

// npm runs scripts in the project's folder, but a FILE is relative to where the user typed it.
const given = process.argv.slice(2);
const flags = given.filter((argument) => argument.startsWith('-'));
const files = given
  .filter((argument) => !flags.includes(argument))
  .map((file) => resolve(process.env.INIT_CWD ?? '', file));

if (!runDesktopApp(ROOT, [...flags, ...files])) {
  process.argv.splice(2, Infinity, 'web', ...files);
  await import(new URL('dist/cli.js', ROOT).href);
}
