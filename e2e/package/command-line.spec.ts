// The command line as npm installs it, and `npm start` where the desktop app cannot run.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type RunningProcess, run, startProcess } from '../lab/processes.ts';
import { expect, test } from '../window/fixtures.ts';
import { HOOKED_RUNTIMES, writeBilling, writeEveryRuntime } from '../window/programs.ts';
import { failToLogIn, SCRAM, WRONG_PASSWORD } from '../window/traffic.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

async function expectWindowServed(server: RunningProcess): Promise<void> {
  const [url] = await server.waitFor(/http:\/\/\S+token=\w+(?=\n)/);
  for (const [path, text] of [
    ['/', '<title>Kaftap</title>'],
    ['/main.js', 'Start proxy'],
  ]) {
    const body = await (await fetch(new URL(path, url))).text();
    expect(body.includes(text), `${path} holds ${text}`).toBe(true);
  }
}

const SOURCES = {
  'its tarball': async (folder: string) => {
    await run('npm', ['pack', '--pack-destination', folder], { cwd: ROOT });
    return join(folder, (await readdir(folder))[0]);
  },
  // This installs the last commit, not the working tree.
  'a git URL': async () => `git+${pathToFileURL(ROOT)}`,
};

for (const [source, locate] of Object.entries(SOURCES)) {
  test(`installed from ${source}, kaftap runs, proxies, diagnoses and serves, with no Electron`, async ({
    lab,
    folder,
  }) => {
    const flags = ['--prefix', folder, '--prefer-offline', '--no-audit', '--no-fund'];
    await run('npm', ['install', ...flags, await locate(folder)], { cwd: folder });
    expect(existsSync(join(folder, 'node_modules', 'electron'))).toBe(false);
    const kaftap = (...args: string[]) =>
      startProcess(join(folder, 'node_modules', '.bin', 'kaftap'), args, { cwd: folder });

    await writeBilling(folder, lab, WRONG_PASSWORD);
    expect(await kaftap('run', '--', 'node', 'billing.js').ended).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('scram-wrong-password'),
    });
    const { stderr } = await kaftap('run', '--', 'sh', '-c', await writeEveryRuntime(folder)).ended;
    for (const name of HOOKED_RUNTIMES) expect(stderr).toContain(name);

    const proxy = kaftap(
      'proxy',
      '--target',
      lab.address('sasl'),
      '--listen',
      '0',
      '--write',
      'login.kaftap',
    );
    const [address] = await proxy.waitFor(/(?<=listening on )\S+(?=\n)/);
    await failToLogIn('kafka-python-2.0.2', address, 'billing', { ...SCRAM, password: WRONG_PASSWORD });
    expect((await proxy.stop('SIGINT')).code).toBe(0);
    expect(await kaftap('diagnose', 'login.kaftap').ended).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('scram-wrong-password'),
    });

    // Python lends a terminal. An empty environment keeps out CI, which turns colours off too.
    const terminal = [
      '-c',
      'import pty, sys; pty.spawn(sys.argv[1:])',
      'env',
      '-i',
      `PATH=${process.env.PATH}`,
      'TERM=xterm-256color',
    ];
    const inTerminal = (...settings: string[]) =>
      run('python3', [...terminal, ...settings, 'node_modules/.bin/kaftap', 'diagnose', 'login.kaftap'], {
        cwd: folder,
        timeoutMs: 60_000,
      });
    expect(await inTerminal()).toContain('\x1b[');
    const plain = await inTerminal('NO_COLOR=1');
    expect(plain).toContain('scram-wrong-password');
    expect(plain).not.toContain('\x1b[');
    const closedPipe = ['-o', 'pipefail', '-c', 'node_modules/.bin/kaftap show login.kaftap | true'];
    expect(await startProcess('bash', closedPipe, { cwd: folder }).ended).toMatchObject({
      code: 0,
      stderr: '',
    });

    for (const args of [['web', 'login.kaftap'], ['demo']]) {
      const server = kaftap(...args);
      await expectWindowServed(server);
      expect((await server.stop('SIGINT')).code).toBe(0);
    }
  });
}

test('every command has help with an example', async () => {
  const help = (...command: string[]) =>
    run(process.execPath, [join(ROOT, 'dist', 'cli.js'), ...command, '--help']);
  const commands =
    (await help())
      .split('Commands:')[1]
      .split('\n\n')[0]
      .match(/(?<=^ {2})\w+/gm)
      ?.filter((name) => name !== 'help') ?? [];
  expect(commands).toEqual(expect.arrayContaining(['proxy', 'web', 'demo']));
  for (const command of commands)
    expect(await help(command)).toMatch(new RegExp(`Examples?:\\n[^]*kaftap ${command}`));
});

for (const [lack, env] of [
  ['There is no display', { DISPLAY: '', WAYLAND_DISPLAY: '' }],
  [
    "Electron's binary is not installed",
    { DISPLAY: ':0', ELECTRON_OVERRIDE_DIST_PATH: join(ROOT, 'missing') },
  ],
] as const) {
  test(`npm start says "${lack}", and serves a browser`, async ({ folder }) => {
    const server = startProcess('npm', ['start'], { cwd: ROOT, env: { ...env, TMPDIR: folder } });
    await expectWindowServed(server);
    expect((await server.stop()).stderr).toContain(lack);
  });
}
