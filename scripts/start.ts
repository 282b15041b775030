// Opens the built app, or says in one line what is missing.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

/** Asked in a child process, because Electron's package downloads at first use and fails with a stack. */
function electronBinary(): string | undefined {
  const { status, stdout } = spawnSync(process.execPath, ['-p', "require('electron')"], { encoding: 'utf8' });
  return status === 0 ? stdout.trim().split('\n').at(-1) : undefined;
}

if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
  refuse(
    'There is no display (DISPLAY and WAYLAND_DISPLAY are unset); in a terminal, use "npx kaftap proxy".',
  );
}

const binary = electronBinary();
if (!binary) {
  refuse(
    'Electron\'s binary is missing and could not be downloaded: run "npx install-electron" with a network, ' +
      'or set ELECTRON_OVERRIDE_DIST_PATH to a folder that holds it.',
  );
}
if (!existsSync(binary)) refuse(`Electron's binary is missing: there is no ${binary}.`);

// Chromium's sandbox refuses to run as root.
const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
// npm runs scripts in the project's folder, but a FILE is relative to where the user typed it.
const given = process.argv
  .slice(2)
  .map((argument) => (argument.startsWith('-') ? argument : resolve(process.env.INIT_CWD ?? '', argument)));
// An editor's terminal may set this, which would turn Electron into plain Node.
const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };

const { status, error } = spawnSync(binary, ['.', ...flags, ...given], { stdio: 'inherit', env });
if (error) refuse(`Electron did not start: ${error.message}`);
process.exit(status ?? 1);
