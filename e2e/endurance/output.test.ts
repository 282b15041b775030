// Trouble with standard output or standard error never cuts traffic, and never keeps Kaftap from stopping.
import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { request, response } from '../../main/testing/messages.ts';
import { dialPort, HOST, readLog, startBroker, temporaryPath } from '../../main/testing/proxy-rig.ts';
import { CLI } from '../lab/kaftap-cli.ts';
import { freePort } from '../lab/ports.ts';
import { startProcess } from '../lab/processes.ts';

const ON_TERMINAL = ['python3', join(import.meta.dirname, 'on_terminal.py')];
const through = (script: string): string[] => ['bash', '-c', script, 'bash'];

function start([command, ...wrapper]: string[], args: string[]) {
  const running = startProcess(command, [...wrapper, process.execPath, CLI, ...args]);
  onTestFinished(async () => void (await running.stop()));
  return running;
}

async function startProxy(wrapper: string[]) {
  const [broker, port, file] = [await startBroker(), await freePort(), temporaryPath()];
  const flags = ['--target', `${HOST}:${broker.port}`, '--listen', `${HOST}:${port}`, '--write', file];
  const running = start(wrapper, ['proxy', '--json', ...flags]);
  // The file is made once the port is open.
  await vi.waitFor(() => expect(readLog(file).events).not.toEqual([]), { timeout: 60_000 });
  const ends = { client: dialPort(port), broker: await broker.accepted() };
  let frames = 0;
  return {
    ...running,
    /** As JSON, this is several times what a pipe holds. */
    async exchange() {
      const requests = Array(500).fill(request('Heartbeat', 0));
      const responses = Array(500).fill(response('Heartbeat', 0));
      ends.client.send(...requests);
      await ends.broker.read(Buffer.concat(requests).length);
      ends.broker.send(...responses);
      await ends.client.read(Buffer.concat(responses).length);
      frames += 1000;
    },
    expectWholeCapture: () => expect(readLog(file).frames).toHaveLength(frames),
  };
}

/** A named pipe that is open for reading, and never read. */
function unreadPipe(): string {
  const path = temporaryPath('pipe');
  execFileSync('mkfifo', [path]);
  const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  onTestFinished(() => closeSync(reader));
  return path;
}

test.for([
  ['a reader that leaves', 'exec "$@" > >(head -n 1)', /The output was closed/, 0],
  ['a full file', 'exec "$@" >/dev/full', /Cannot write the output: no space left/, 2],
] as const)('proxy says so and relays on after %s', async ([, script, warning, code]) => {
  const proxy = await startProxy(through(script));
  await proxy.exchange();
  await proxy.waitFor(warning);
  await proxy.exchange();
  expect(await proxy.stop('SIGTERM')).toMatchObject({ code });
  proxy.expectWholeCapture();
});

test.for([
  ['neither output is read', () => `exec "$@" >'${unreadPipe()}' 2>&1`],
  ['standard error is a full file', () => 'exec "$@" 2>/dev/full'],
] as const)('proxy relays, and ends on SIGTERM, when %s', async ([, script]) => {
  const proxy = await startProxy(through(script()));
  await proxy.exchange();
  await proxy.exchange();
  expect(await proxy.stop('SIGTERM')).toMatchObject({ code: 0 });
  proxy.expectWholeCapture();
});

test('proxy relays, and ends on SIGTERM, on a terminal stopped with Ctrl+S', async () => {
  const proxy = await startProxy(ON_TERMINAL);
  const [, pid] = await proxy.waitFor(/process (\d+)\s/);
  void proxy.stop('SIGUSR1');
  await proxy.waitFor(/terminal stopped/);
  await proxy.exchange();
  process.kill(Number(pid), 'SIGTERM');
  expect(await proxy.ended).toMatchObject({ code: 0 });
  proxy.expectWholeCapture();
});

test('proxy finishes its capture and ends when its terminal closes', async () => {
  const proxy = await startProxy(ON_TERMINAL);
  await proxy.exchange();
  expect(await proxy.stop('SIGUSR2')).toMatchObject({ code: 0 });
  proxy.expectWholeCapture();
});

test('proxy outlives SIGHUP under nohup', async () => {
  const proxy = await startProxy(['nohup']);
  void proxy.stop('SIGHUP');
  await proxy.exchange();
  await proxy.waitFor(/"id":1000,/);
  await proxy.exchange();
  expect(await proxy.stop('SIGTERM')).toMatchObject({ code: 0 });
  proxy.expectWholeCapture();
});

test.for(['web', 'demo'])('%s outlives SIGHUP, and output that cannot be written', async (command) => {
  const address = `${HOST}:${await freePort()}`;
  const server = start(through('exec nohup "$@" >/dev/full 2>&1'), [command, '--listen', address]);
  const answers = async () => expect((await fetch(`http://${address}/`)).status).toBeLessThan(500);
  await vi.waitFor(answers, { timeout: 60_000 });
  void server.stop('SIGHUP');
  await answers();
  await answers();
  expect(await server.stop('SIGTERM')).toMatchObject({ code: 0 });
});
