// An engine with a real relay thread, in front of a scripted broker.
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import type { CaptureStatus } from '../../shared/api/status.ts';
import { Engine } from '../engine/engine.ts';
import { testFolder } from './captures.ts';
import { request, response } from './messages.ts';

interface EngineRig {
  engine: Engine;
  folder: string;
  scratch: string;
}

// A worker cannot load TypeScript. Its bundle stands inside the project, where its packages can be found.
export const relayThread = new URL(`../../.cache/relay-thread-${process.pid}.js`, import.meta.url);
beforeAll(async () => {
  const entryPoints = [fileURLToPath(new URL('../engine/relay-thread.ts', import.meta.url))];
  const outfile = fileURLToPath(relayThread);
  await build({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm', packages: 'external' });
}, 60_000);
afterAll(() => rmSync(relayThread));

export function newEngine(): EngineRig {
  const folder = testFolder();
  const scratch = join(folder, 'scratch');
  mkdirSync(scratch);
  const engine = new Engine({ relayThread, scratch });
  onTestFinished(() => engine.shutDown());
  return { engine, folder, scratch };
}

export async function statusWhen(
  engine: Engine,
  ready: (capture: CaptureStatus) => unknown,
): Promise<CaptureStatus> {
  for (let status = await engine.nextStatus(-1); ; status = await engine.nextStatus(status.revision))
    if (status.capture && ready(status.capture)) return status.capture;
}

export async function startBroker(
  answer = (socket: Socket): unknown => socket.write(response('ListGroups', 0)),
): Promise<string> {
  const server = createServer((socket) =>
    socket.on('error', () => {}).on('data', () => answer(socket)),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function ask(listen: string): Promise<void> {
  const socket = connect(Number(listen.split(':')[1]), '127.0.0.1').on('error', () => {});
  socket.write(request('ListGroups', 0));
  await once(socket, 'data');
  socket.end();
}

/** A running proxy, whose capture holds one closed connection. */
export async function recording(): Promise<EngineRig & { target: string; listen: string }> {
  const made = newEngine();
  const target = await startBroker();
  expect(await made.engine.startProxy({ target, listen: '127.0.0.1:0' })).toEqual({ ok: true });
  const listen = (await statusWhen(made.engine, Boolean)).setup?.listen ?? '';
  await ask(listen);
  await statusWhen(made.engine, ({ rows }) => rows === 3);
  return { ...made, target, listen };
}
