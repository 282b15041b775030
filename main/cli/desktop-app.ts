// Starts the desktop app of a checkout. The command line that npm installs has no Electron.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { printMessage } from './output.ts';

/** A failure this soon means that the app cannot run here, as when a library or the sandbox is missing. */
const START_MS = 10_000;

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || !!(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** Electron's package downloads its binary when asked for it, so it is asked only if that is there. */
export function electronBinary(root: URL): string | undefined {
  const has = (name: string): boolean => existsSync(new URL(`node_modules/electron/${name}`, root));
  if (!has(process.env.ELECTRON_OVERRIDE_DIST_PATH ? 'index.js' : 'dist/version')) return undefined;
  const binary: string = createRequire(root)('electron');
  return existsSync(binary) ? binary : undefined;
}

function whyNotRun(root: URL, args: string[]): string | undefined {
  if (!hasDisplay()) return 'There is no display';
  const binary = electronBinary(root);
  if (!binary) return "Electron's binary is not installed";
  // Chromium's sandbox refuses to run as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  // An editor's terminal may set this, which would turn Electron into plain Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const started = performance.now();
  const { status, signal, error } = spawnSync(binary, [fileURLToPath(root), ...flags, ...args], {
    stdio: 'inherit',
    env,
  });
  if (status !== 0 && performance.now() - started < START_MS)
    return `The desktop app did not start (${error?.message ?? signal ?? `exit code ${status}`})`;
  process.exitCode = status ?? 1;
  return undefined;
}

/** Returns when the app has ended. If it cannot run, says why and returns false: the caller serves a browser. */
export function runDesktopApp(root: URL, args: string[]): boolean {
  const reason = whyNotRun(root, args);
  if (reason) printMessage(`${reason}, so Kaftap serves its window to a browser.`);
  return !reason;
}
