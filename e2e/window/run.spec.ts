import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { javaSettings } from '../lab/clients/native-settings.ts';
import { javaProperties, QUICK_JVM } from '../lab/java.ts';
import { billingClassPath } from '../lab/jvm/programs.ts';
import { runKaftap } from '../lab/kaftap-cli.ts';
import { startProcess } from '../lab/processes.ts';
import { answerNatively } from './check-form.ts';
import { expect, test } from './fixtures.ts';
import { writeBilling } from './programs.ts';
import { SCRAM, WRONG_PASSWORD } from './traffic.ts';

test('a run explains a wrong password, and Run again shows the mended login alone', async ({
  app,
  lab,
  folder,
}) => {
  await expect(app.page.getByRole('textbox')).toHaveCount(0);
  expect(await app.axeViolations()).toEqual([]);
  await writeBilling(folder, lab, WRONG_PASSWORD);
  const asked = await answerNatively(app, 'Run');
  await app.submitCommand('API_TOKEN=on-the-line node billing.js', folder);
  await expect(app.topBar).toContainText('Exit code 3');
  await expect(app.output).toContainText('KafkaJSSASLAuthenticationError');
  await expect(app.scope(/billing\.js, pid \d+ \(Node/)).toBeVisible();
  await app.button('Show why').click();
  await expect(app.page.getByRole('article').first()).toContainText('scram-wrong-password');
  await expect(app.page.getByRole('region', { name: 'Handshake' })).toContainText('billing.js, pid');
  await app.steps.getByRole('option', { name: /TLS established/ }).click();
  await expect(app.stepDetail).toContainText('Kaftap has no part in it');
  await expect(app.stepDetail).toContainText('billing.js, pid');
  expect(await app.axeViolations()).toEqual([]);

  const last = `console.log('<b>used</b>', settings.sasl.password, 'and', process.env.API_TOKEN)`;
  await writeBilling(folder, lab, SCRAM.password, { mechanism: 'PLAIN', last });
  await app.button('Run again').click();
  await expect(app.topBar).toContainText('Exit code 0');
  await expect(app.output).toContainText('<b>used</b> ******** and ********');
  await expect(app.findings).toContainText('None since you cleared');
  expect(await asked()).toEqual([`API_TOKEN=on-the-line node billing.js\n\nIn the folder ${folder}`]);

  await writeBilling(folder, lab, WRONG_PASSWORD, { bootstrap: lab.routes('unreachable')[0].split('=')[0] });
  await app.button('Run again').click();
  await expect(app.steps.getByRole('option')).toHaveText([/From the client: +Broker unreachable/]);
  await expect(app.page.getByRole('region', { name: 'Handshake' })).not.toContainText('plaintext');

  const file = join(folder, 'run.kaftap');
  await app.chooseFile(file);
  await app.button('Save').click();
  await expect(app.statusBar).not.toContainText('Not saved');
  for (const kept of [file, join(folder, 'profile', 'settings.json')])
    expect(await readFile(kept, 'latin1')).not.toMatch(/on-the-line|Connecting to/);
  expect((await runKaftap(['show', file])).stdout).toMatch(/Client connected.*from billing\.js, pid \d+/);
  await runKaftap(['export', file, '--to', join(folder, 'report.html')]);
  expect(await readFile(join(folder, 'report.html'), 'utf8')).toMatch(/Process.*billing\.js, pid \d+/);
});

test('nothing runs unless allowed, a mistake gets one line, and the command has the login shell’s PATH', async ({
  launch,
  folder,
}) => {
  await mkdir(join(folder, 'tools'));
  await writeFile(join(folder, 'tools', 'my-tool'), '#!/bin/sh\nenv > seen; seq 100000', { mode: 0o755 });
  await writeFile(join(folder, '.bash_profile'), 'echo Welcome; PATH=$HOME/tools:$PATH');
  const { DISPLAY, XAUTHORITY = '' } = process.env;
  const desktop = { DISPLAY, XAUTHORITY, HOME: folder, SHELL: '/bin/bash', PATH: '/usr/bin:/bin' };
  const app = await launch([], { ...desktop, ELECTRON_ENABLE_STACK_DUMPING: '1' });

  const declined = await answerNatively(app, 'Cancel');
  await app.submitCommand('my-tool', '');
  await expect.poll(declined).toHaveLength(1);
  await answerNatively(app, 'Run');
  await app.submitCommand('my-tool', '~/missing');
  await expect(app.page.getByLabel('Working folder')).toHaveAccessibleDescription(/Cannot use the folder/);
  await app.submitCommand('my-toll --password hunter2', '');
  await expect(app.page.getByRole('alert')).toHaveText('Cannot run my-toll: command not found');
  expect(existsSync(join(folder, 'seen'))).toBe(false);

  await app.submitCommand('my-tool', '');
  await expect(app.page.getByRole('region', { name: 'Nothing seen' })).toContainText(
    'no process loaded a hook',
  );
  await expect(app.output).toContainText('99999\n100000');
  expect((await app.output.innerText()).length).toBeLessThanOrEqual(100_000);
  const seen = await readFile(join(folder, 'seen'), 'utf8');
  expect(seen).not.toMatch(/^(ELECTRON|CHROME|GDK|ORIGINAL|NO_AT|FC_|DBUS)/m);
});

test('Stop and quitting end the whole tree, with what has left its group or ignores the signal', async ({
  app,
  folder,
}) => {
  const tree = `sleep 600 & echo $!; setsid sh -c 'trap "" TERM; echo $$; exec sleep 600' & wait`;
  const pids = async () => {
    await expect(app.output).toHaveText(/^\d+\s+\d+\s*$/);
    return (await app.output.innerText()).trim().split(/\s+/);
  };
  const living = async (ids: string[]) =>
    (await startProcess('ps', ['-o', 'stat=', '-p', ids.join()]).ended).stdout.match(/^[^Z\s]/gm) ?? [];
  await answerNatively(app, 'Run');
  await app.submitCommand(tree, folder);
  const first = await pids();
  expect(await living(first)).toHaveLength(2);
  await app.button('Stop').click();
  await expect(app.button('New capture')).toBeVisible();
  await expect.poll(() => living(first)).toEqual([]);

  await app.button('Run again').click();
  await expect(app.output).not.toContainText(first[0]);
  const second = await pids();
  const asked = await answerNatively(app, 'Cancel');
  const quit = () => app.electron.evaluate(({ app }) => void setImmediate(() => app.quit()));
  await quit();
  await expect.poll(asked).toEqual(['sleep is still running, and will be stopped.']);
  expect(await living(second)).toHaveLength(2);
  await answerNatively(app, 'Quit');
  await Promise.all([app.electron.waitForEvent('close'), quit()]);
  await expect.poll(() => living(second)).toEqual([]);
});

test('pasted variables are harmless while the app is closed, and work after a restart', async ({
  launch,
  lab,
  folder,
}) => {
  const wait = async () => {
    const app = await launch();
    await app.button('Run a command').click();
    await app.button('Use my IDE or terminal').click();
    await app.page.getByRole('tab', { name: 'POSIX shell' }).click();
    return app;
  };
  const first = await wait();
  await first.button('Copy').click();
  await expect.poll(() => first.clipboard()).toContain('export KAFTAP_HOOK=');
  const pasted = await first.clipboard();
  await first.quit();

  await writeBilling(folder, lab, WRONG_PASSWORD, { last: 'console.log(process.title)' });
  const terminal = (line: string) =>
    startProcess('sh', ['-c', `${pasted}\n${line}`], { cwd: folder, env: { NODE_OPTIONS: '--title=mine' } })
      .ended;
  expect(await terminal('java -version && python3 -c pass && node billing.js')).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/mine\n$/),
  });
  const second = await wait();
  await terminal('node billing.js');
  await expect(second.findings).toContainText('Wrong SCRAM password');
});

test('a running JVM is listed, attached to, and goes on after Detach', async ({ app, lab, folder }) => {
  const [settings, stop] = [join(folder, 'client.properties'), join(folder, 'stop')];
  const job = {
    bootstrap: lab.address('saslSsl'),
    login: SCRAM,
    tls: { ca: lab.certificates.ca },
    action: [],
  };
  const given = Object.entries(javaSettings(job)).filter(([, value]) => value !== undefined);
  await writeFile(settings, javaProperties(Object.fromEntries(given)));
  const program = [
    '-cp',
    await billingClassPath(),
    'Billing',
    settings,
    await lab.createTopic('attach'),
    stop,
  ];
  const jvm = startProcess('java', [...QUICK_JVM, ...program]);
  try {
    await jvm.waitFor(/sent \d+/);
    const asked = await answerNatively(app, 'Attach');
    await app.button('Attach to a JVM').click();
    await app.button(`Attach to process ${jvm.pid}`).click();
    await expect(app.rows('Produce').first()).toBeVisible();
    await expect(app.scope(`Billing, pid ${jvm.pid}`).first()).toBeVisible();
    expect(await asked()).toEqual([expect.stringContaining(`Billing, process ${jvm.pid}`)]);
    await app.button('Detach').click();
    await expect(app.topBar).toContainText('Detached');
    await writeFile(stop, '');
    expect(await jvm.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('read back all') });
  } finally {
    await jvm.stop();
  }
});

test('a command without a hook is led through a proxy', async ({ app, lab, folder }) => {
  const broker = lab.address('plaintext');
  const asked = await answerNatively(app, 'Run');
  await app.submitCommand('kcat -L', folder, broker);
  await expect(app.page.getByRole('alert')).toContainText('nothing to replace');
  await app.page.getByRole('textbox', { name: 'Command', exact: true }).fill(`kcat -L -b ${broker}`);
  await app.page.keyboard.press('Enter');
  await expect(app.topBar).toContainText('Exit code 0');
  await expect(app.output).toContainText('3 brokers');
  await expect(app.scope(/rdkafka/).first()).toBeVisible();
  expect((await asked()).at(-1)).toContain(`With a proxy in place of ${broker}`);
});

test('a command with a broker address is warned of other brokers, and told when no client came', async ({
  app,
  folder,
}) => {
  await answerNatively(app, 'Run');
  await app.submitCommand('echo localhost:9092,localhost:9093', folder, 'localhost:9092');
  await expect(app.page.getByText(/Other brokers are listed beside localhost:9092/)).toBeVisible();
  await expect(app.page.getByRole('region', { name: 'Nothing seen' })).toContainText(
    'replaced localhost:9092 in the command, but no client came',
  );
});
