// The hook for Node, loaded by `--require` in NODE_OPTIONS before the program. It watches outgoing sockets,
// and reports those that speak Kafka to the Kaftap that started the program. It never throws or prints.
import { readFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import { CHANNEL_VARIABLE } from '../../shared/hooks/framing.ts';
import { Channel } from './channel.ts';
import { watchLibrdkafka } from './librdkafka.ts';
import { watchSockets } from './sockets.ts';

const LOADED = Symbol.for('kaftap.hook');

try {
  const file = process.env[CHANNEL_VARIABLE];
  if (file && !(LOADED in process)) {
    Object.defineProperty(process, LOADED, { value: true });
    const [port, hookToken = '', kaftapToken = ''] = readFileSync(file, 'ascii').trim().split(' ');
    const channel = new Channel({ port: Number(port), hookToken, kaftapToken });
    // A program's own threads get a channel only if they use Kafka.
    if (isMainThread) channel.start();
    watchSockets(channel);
    watchLibrdkafka(channel);
  }
} catch {
  // Kaftap is gone, and the environment has outlived it.
}
