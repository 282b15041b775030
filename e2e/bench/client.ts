import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { ANSWER } from './frames.ts';

/** Requests are written this much at a time, and this many such writes may be unanswered. */
const BATCH_BYTES = 256 * 1024;
const BATCHES_IN_FLIGHT = 4;
/** Answers are counted, not read. */
const DISCARDED = Buffer.alloc(64 * 1024);

/** One connection to the trivial peer, direct or through a relay. */
export class Client {
  /** Requests so far. */
  sent = 0;

  private readonly socket: Socket;
  private received = 0;
  private waiting: { answers: number; resolve(): void; reject(error: Error): void } | undefined;

  static async open(port: number): Promise<Client> {
    const client = new Client(port);
    await once(client.socket, 'connect');
    return client;
  }

  private constructor(port: number) {
    const onread = {
      buffer: DISCARDED,
      callback: (count: number): boolean => {
        this.received += count;
        if (this.waiting && this.received >= this.waiting.answers * ANSWER.length) this.waiting.resolve();
        return true;
      },
    };
    this.socket = connect({ host: '127.0.0.1', port, noDelay: true, onread })
      .on('error', (error) => this.waiting?.reject(error))
      .on('close', () => this.waiting?.reject(new Error('The connection closed before every answer came')));
  }

  /** Sends `frame` that many times, as fast as the answers come, and resolves with the last. */
  async pipeline(frame: Buffer, count: number): Promise<void> {
    const perBatch = Math.min(count, Math.ceil(BATCH_BYTES / frame.length));
    const batches: Buffer[] = [];
    for (let turn = 0, end = this.sent + count; this.sent < end; turn = (turn + 1) % BATCHES_IN_FLIGHT) {
      // A batch's bytes are used again only once it is answered.
      await this.answered(this.sent - perBatch * (BATCHES_IN_FLIGHT - 1));
      const batch = batches[turn] ?? Buffer.allocUnsafe(perBatch * frame.length).fill(frame);
      batches[turn] = batch;
      const length = Math.min(perBatch, end - this.sent) * frame.length;
      for (let at = 0; at < length; at += frame.length) batch.writeInt32BE(this.sent++, at + 8);
      this.socket.write(batch.subarray(0, length));
    }
    await this.answered(this.sent);
  }

  /** Sends one request at a time, and returns the microseconds that each took. */
  async roundTrips(frame: Buffer, count: number): Promise<Float64Array> {
    const times = new Float64Array(count);
    for (let index = 0; index < count; index++) {
      frame.writeInt32BE(this.sent++, 8);
      const start = performance.now();
      this.socket.write(frame);
      await this.answered(this.sent);
      times[index] = (performance.now() - start) * 1000;
    }
    return times;
  }

  close(): void {
    this.socket.end();
  }

  private async answered(answers: number): Promise<void> {
    if (this.received >= answers * ANSWER.length) return;
    await new Promise<void>((resolve, reject) => {
      this.waiting = { answers, resolve, reject };
    });
  }
}
