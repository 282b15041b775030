// The environment that a command would have in the user's terminal.
import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter } from 'node:path';

const SHELL_TIMEOUT_MS = 10_000;
const MARK = 'KAFTAP_ENVIRONMENT';
/** Set by Electron, Chromium or an AppImage's launcher. */
const APP_VARIABLE =
  /^(ELECTRON_.*|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|GDK_BACKEND|NO_AT_BRIDGE|FC_FONTATIONS|MallocNanoZone|APPDIR|APPIMAGE|ARGV0|OWD)$/;

export function withoutAppVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { APPDIR, ORIGINAL_XDG_CURRENT_DESKTOP } = env;
  const kept = Object.entries(env).flatMap(([name, value = '']) => {
    // Chromium sets this address where there is no session bus.
    if (APP_VARIABLE.test(name) || (name === 'DBUS_SESSION_BUS_ADDRESS' && value === 'disabled:')) return [];
    if (!APPDIR || !value.includes(APPDIR)) return [[name, value]];
    // An AppImage puts its own folders into PATH, LD_LIBRARY_PATH and others.
    const rest = value.split(delimiter).filter((part) => part && !part.startsWith(APPDIR));
    return rest.length > 0 ? [[name, rest.join(delimiter)]] : [];
  });
  return {
    ...Object.fromEntries(kept),
    ...(ORIGINAL_XDG_CURRENT_DESKTOP && { XDG_CURRENT_DESKTOP: ORIGINAL_XDG_CURRENT_DESKTOP }),
  };
}

/** Empty if the shell fails or hangs. Its start-up files may print, so the variables stand between marks. */
function loginVariables(shell: string, env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  return new Promise((resolve) => {
    const script = `printf ${MARK}; /usr/bin/env -0; printf ${MARK}`;
    const child = spawn(shell, ['-i', '-l', '-c', script], {
      env,
      cwd: homedir(),
      // An interactive shell would take over the terminal, if there is one, and it ignores SIGTERM.
      detached: true,
      killSignal: 'SIGKILL',
      timeout: SHELL_TIMEOUT_MS,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    let printed = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      printed += text;
      const [, variables = '', after] = printed.split(MARK);
      if (after === undefined) return;
      const pairs = [...variables.matchAll(/([^=\0]+)=([^\0]*)\0/g)];
      resolve(Object.fromEntries(pairs.map(([, name, value]) => [name, value])));
    });
    child.on('error', () => resolve({}));
    child.on('close', () => resolve({}));
    // A daemon from the start-up files may hold the pipe open.
    setTimeout(() => resolve({}), SHELL_TIMEOUT_MS).unref();
  });
}

/**
 * A desktop starts apps without the shell's start-up files, where PATH and JAVA_HOME are set, so the shell is
 * asked. An app that was started from a terminal has them already, with any virtual environment.
 */
export async function userEnvironment(own: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const env = withoutAppVariables(own);
  const fromTerminal = !['', 'dumb', 'linux'].includes(env.TERM ?? '');
  if (fromTerminal || !env.SHELL || process.platform === 'win32') return env;
  return { ...env, ...(await loginVariables(env.SHELL, env)) };
}
