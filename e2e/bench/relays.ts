// What a client can talk through: Kaftap's command line, or a bare relay. Each is a process of its own.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { CLI } from '../lab/kaftap-cli.ts';
import { startProcess } from '../lab/processes.ts';
import { Client } from './client.ts';
import { FOLDER, NotRecorded } from './measure.ts';

const PEER = fileURLToPath(new URL('peer.ts', import.meta.url));
const CAPTURE = join(FOLDER, 'proxy.kaftap');
const POLL_MS = 40;

interface Route {
  port: number;
  open(): Promise<Client>;
  /** Of the process in between, in bytes. */
  residentSize(): number;
  /** The most that it has been. */
  peakResidentSize(): number;
  /** Resolves once the capture, if there is one, has stopped growing. */
  written(): Promise<void>;
}

export type Use<Result> = (route: Route) => Promise<Result>;

export interface Peer {
  port: number;
  pid: number | undefined;
  stop(): Promise<unknown>;
}

/** With a port, it relays to that port. */
export async function startPeer(port?: number): Promise<Peer> {
  const peer = startProcess(process.execPath, ['--import', 'tsx', PEER, ...(port ? [String(port)] : [])]);
  const [own] = await peer.waitFor(/(?<="port":)\d+(?=\})/);
  return { port: Number(own), pid: peer.pid, stop: () => peer.stop() };
}

async function written(): Promise<void> {
  const size = (): number | undefined => statSync(CAPTURE, { throwIfNoEntry: false })?.size;
  for (let before: number | undefined; before !== size(); await sleep(POLL_MS)) before = size();
}

/** Returns the result, and how many frames passed. */
async function useRoute<Result>(
  port: number,
  pid: number | undefined,
  use: Use<Result>,
): Promise<[Result, number]> {
  const clients: Client[] = [];
  const size = (name: string): number =>
    1024 * Number(new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  try {
    const result = await use({
      async open() {
        const client = await Client.open(port);
        clients.push(client);
        return client;
      },
      written,
      port,
      residentSize: () => size('VmRSS'),
      peakResidentSize: () => size('VmHWM'),
    });
    return [result, clients.reduce((frames, { sent }) => frames + 2 * sent, 0)];
  } finally {
    for (const client of clients) client.close();
  }
}

export async function throughBareRelay<Result>(peer: Peer, use: Use<Result>): Promise<Result> {
  const relay = await startPeer(peer.port);
  try {
    return (await useRoute(relay.port, relay.pid, use))[0];
  } finally {
    await relay.stop();
  }
}

/**
 * A new `kaftap proxy` with its defaults, recording to a file. Rejects unless the file holds every frame or,
 * with `mayFill`, has reached its size limit and counted the rest.
 */
export async function throughKaftap<Result>(
  peer: Pick<Peer, 'port'>,
  use: Use<Result>,
  { mayFill = false, cli = CLI }: { mayFill?: boolean; cli?: string } = {},
): Promise<Result> {
  const flags = ['--target', `127.0.0.1:${peer.port}`, '--listen', '127.0.0.1:0', '--write', CAPTURE];
  const proxy = startProcess(process.execPath, [cli, 'proxy', ...flags]);
  try {
    const [port] = await proxy.waitFor(/(?<=listening on \S+:)\d+(?=\s)/);
    const [result, frames] = await useRoute(Number(port), proxy.pid, use);
    const { stderr } = await proxy.stop('SIGINT');
    const count = (pattern: RegExp): number => Number(pattern.exec(stderr)?.[1]?.replaceAll(',', '') ?? 0);
    const recorded = count(/wrote ([\d,]+) frame/);
    const leftOut = mayFill ? count(/([\d,]+) frames? passed without being recorded/) : 0;
    const bare = mayFill ? 0 : count(/The records of ([\d,]+) large frame/);
    if (bare > 0) throw new NotRecorded(`${bare} frames were recorded without their records`);
    if (recorded + leftOut < frames) throw new NotRecorded(`${recorded} of ${frames} frames were recorded`);
    return result;
  } finally {
    await proxy.stop();
    rmSync(CAPTURE, { force: true });
  }
}
