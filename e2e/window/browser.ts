import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { type Browser, chromium } from '@playwright/test';

/** The system's Chromium, from `CHROMIUM` or the path. */
export function launchChromium(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Does what `ssh -L` does, and can be cut or stalled. */
export class Tunnel {
  /** The port at its far end. */
  target = 0;
  #cut = false;
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer((near) => {
    if (this.#cut) return void near.destroy();
    const far = connect(this.target, '127.0.0.1');
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) {
      this.#sockets.add(socket.on('error', () => [near.destroy(), far.destroy()]));
    }
  }).unref();

  /** Leads to `url`, and returns it as it is at the near end. */
  async leadTo(url: string): Promise<string> {
    if (!this.#server.listening) await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    const near = new URL(url);
    this.target = Number(near.port);
    near.port = String((this.#server.address() as AddressInfo).port);
    this.#cut = false;
    return near.href;
  }

  /** Holds all bytes and keeps the sockets open, until the returned function is called. */
  stall(): () => void {
    const held = [...this.#sockets].map((socket) => socket.pause());
    return () => {
      for (const socket of held) socket.resume();
    };
  }

  cut(): void {
    this.#cut = true;
    for (const socket of this.#sockets) socket.destroy();
  }
}
