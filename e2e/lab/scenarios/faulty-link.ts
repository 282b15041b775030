// A relay between Kaftap and the brokers that does to a Produce what a bad network or a failing broker would.
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { API } from '../../../shared/protocol/api-keys.ts';
import {
  KEY_AT,
  REQUEST_CORRELATION_AT,
  RESPONSE_CORRELATION_AT,
} from '../../../shared/protocol/request-head.ts';
import type { Lab } from '../lab.ts';
import { LOOPBACK } from '../ports.ts';

/**
 * `slow` holds each Produce back, and `cut` closes on each. The others strike the third one: `lose-response` closes in place of its
 * response, and `lose-write` acknowledges it without passing it on.
 */
type Fault = 'slow' | 'cut' | 'lose-response' | 'lose-write';

const STRUCK = 3;
const DELAY_MS = 2500;

async function* framesOf(socket: Socket): AsyncGenerator<Buffer> {
  let held = Buffer.alloc(0);
  for await (const chunk of socket) {
    held = Buffer.concat([held, chunk]);
    while (held.length >= 4 && held.length >= 4 + held.readInt32BE()) {
      const frame = held.subarray(0, 4 + held.readInt32BE());
      held = held.subarray(frame.length);
      yield frame;
    }
  }
}

function relay(client: Socket, broker: Socket, fault: Fault, countProduce: () => number): void {
  let latest: { id: number; number: number } | undefined;
  let acknowledgement: Buffer = Buffer.alloc(0);
  const requests = async (): Promise<void> => {
    for await (const frame of framesOf(client)) {
      if (frame.readInt16BE(KEY_AT) === API.Produce) {
        latest = { id: frame.readInt32BE(REQUEST_CORRELATION_AT), number: countProduce() };
        if (fault === 'cut') return;
        if (fault === 'slow') await sleep(DELAY_MS);
        if (fault === 'lose-write' && latest.number === STRUCK) {
          acknowledgement.writeInt32BE(latest.id, RESPONSE_CORRELATION_AT);
          client.write(acknowledgement);
          continue;
        }
      }
      broker.write(frame);
    }
  };
  const responses = async (): Promise<void> => {
    for await (const frame of framesOf(broker)) {
      if (frame.readInt32BE(RESPONSE_CORRELATION_AT) === latest?.id) {
        if (fault === 'lose-response' && latest.number === STRUCK) return;
        acknowledgement = Buffer.from(frame);
      }
      client.write(frame);
    }
  };
  const close = (): void => {
    client.destroy();
    broker.destroy();
  };
  for (const direction of [requests, responses]) direction().then(close, close);
}

/** Arguments of `kaftap proxy` that send its connections through the fault. The relays end with this process. */
export async function throughFaultyLink(lab: Lab, fault: Fault): Promise<string[]> {
  let produces = 0;
  const routes = lab.addresses('plaintext').map(async (address) => {
    const port = Number(address.split(':')[1]);
    const server = createServer((client) => relay(client, connect(port, LOOPBACK), fault, () => ++produces));
    await once(server.listen(0, LOOPBACK).unref(), 'listening');
    const listening = server.address();
    if (typeof listening !== 'object' || !listening) throw new Error('The relay has no port');
    return ['--route', `${address}=${LOOPBACK}:${listening.port}`];
  });
  return (await Promise.all(routes)).flat();
}
