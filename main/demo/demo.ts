// The demo, which needs no Kafka. It replays recorded connections, as both client and broker, with the real proxy
// between them. The *script* is `recording.json`, and each of its *steps* is one frame or close.

import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { hostOf, parseAddress } from '../../shared/address.ts';
import type { EngineApi, Outcome } from '../../shared/api/engine.ts';
import { type NamedCapture, named } from '../../shared/api/named-capture.ts';
import { framesOf } from './frames.ts';
import recording from './recording.json';
import type { Script } from './script.ts';

const SCRIPT: Script = recording;
/** Never looked up: a route leads to the stand-in broker. */
const TARGET = 'demo.example:9092';
const LOOPBACK = '127.0.0.1';
const LONGEST_PAUSE_MS = 6;

type DemoEngine = Pick<EngineApi, 'nextStatus' | 'startProxy' | 'stopProxy'>;

interface ReplayedPeer {
  socket: Socket;
  frames: AsyncGenerator<Buffer, void>;
}

class Replay {
  private readonly engine: DemoEngine;
  private readonly broker: Server;
  private readonly captureId: NamedCapture;
  private readonly links: { client: ReplayedPeer; broker: ReplayedPeer }[] = [];
  private readonly sockets: Socket[] = [];

  constructor(engine: DemoEngine, broker: Server, captureId: NamedCapture) {
    this.engine = engine;
    this.broker = broker;
    this.captureId = captureId;
  }

  /** Each step waits until the other end has it, so the proxy sees them in their recorded order. */
  async play(): Promise<void> {
    for (const { pauseMs, connection, from, hex } of SCRIPT.steps) {
      await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS));
      this.links[connection] ??= await this.link(SCRIPT.connections[connection] ?? null);
      const { client, broker } = this.links[connection];
      const [sender, receiver] = from === 'client' ? [client, broker] : [broker, client];
      if (hex === null) sender.socket.end();
      else sender.socket.write(Buffer.from(hex, 'hex'));
      const { done } = await receiver.frames.next();
      if (done && hex !== null) throw new Error('The proxy closed a connection of the demo');
    }
  }

  /** False once the user has stopped the proxy, or put another capture in the demo's place. */
  async isRunning(): Promise<boolean> {
    const { capture } = await this.engine.nextStatus(-1);
    return capture?.id === this.captureId && capture?.recording === true;
  }

  hangUp(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  /** Where the proxy has told clients to find this broker. */
  private async listenerOf(advertised: string | null): Promise<string> {
    for (let seen = -1; ; ) {
      const { revision, capture } = await this.engine.nextStatus(seen);
      if (!capture?.recording || capture.id !== this.captureId) throw new Error('The demo was stopped');
      const listen = advertised
        ? capture.brokers.find((broker) => broker.advertised === advertised)?.listen
        : capture.setup?.listen;
      if (listen) return listen;
      seen = revision;
    }
  }

  private async link(advertised: string | null): Promise<{ client: ReplayedPeer; broker: ReplayedPeer }> {
    const client = this.end(connect(parseAddress(await this.listenerOf(advertised), 'listen')));
    const closed = new AbortController();
    client.socket.once('close', () => closed.abort());
    const [accepted] = await once(this.broker, 'connection', { signal: closed.signal });
    return { client, broker: this.end(accepted) };
  }

  /** A socket's error comes out of `frames`. */
  private end(socket: Socket): ReplayedPeer {
    this.sockets.push(socket.setNoDelay().on('error', () => {}));
    return { socket, frames: framesOf(socket) };
  }
}

/** Starts a capture in place of the current one, and resolves when the replay is over. */
export async function runDemo(engine: DemoEngine, capture: NamedCapture): Promise<Outcome> {
  const broker = createServer();
  await once(broker.listen(0, LOOPBACK), 'listening');
  try {
    const bound = broker.address();
    if (!bound || typeof bound === 'string') throw new Error('A TCP server has no TCP address');
    const hosts = new Set(SCRIPT.connections.map((advertised) => hostOf(advertised ?? TARGET)));
    const outcome = await engine.startProxy(
      {
        target: TARGET,
        listen: `${LOOPBACK}:0`,
        routes: [...hosts].map((host) => `${host}=${LOOPBACK}:${bound.port}`),
        caps: SCRIPT.caps,
        replay: true,
      },
      {},
      capture,
    );
    if (!outcome.ok) return outcome;
    const own = named((await engine.nextStatus(-1)).capture);
    const replay = new Replay(engine, broker, own);
    try {
      await replay.play();
    } catch (error) {
      if (await replay.isRunning()) throw error;
    } finally {
      await engine.stopProxy(own);
      replay.hangUp();
    }
    return outcome;
  } finally {
    broker.close();
  }
}
