// The built proxy under strain, between scripted peers that are fast enough to strain it.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { request, response } from '../../main/testing/messages.ts';
import { HOST, temporaryPath } from '../../main/testing/proxy-rig.ts';
import { CLI } from '../lab/kaftap-cli.ts';
import { startProcess } from '../lab/processes.ts';

export const MiB = 2 ** 20;

/** The first amount in CI, the second under `npm run soak`. */
export function scaled(quick: number, long: number): number {
  return process.env.KAFTAP_SOAK ? long : quick;
}

/** `limit` holds arguments of the shell's `ulimit`. */
export async function startKaftap(target: string, { args = [], limit = '', host = HOST } = {}) {
  const file = temporaryPath();
  const command = [
    process.execPath,
    CLI,
    'proxy',
    '--target',
    target,
    '--listen',
    `${host}:0`,
    '--write',
    file,
    ...args,
  ];
  const running = startProcess('sh', [
    '-c',
    `${limit && `ulimit ${limit} && `}exec "$@" >/dev/null`,
    'sh',
    ...command,
  ]);
  onTestFinished(() => running.stop());
  const [port] = await running.waitFor(/(?<=listening on \S+:)\d+(?=\s)/);
  return {
    ...running,
    file,
    port: Number(port),
    peakMemory: () =>
      1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${running.pid}/status`, 'utf8'))[1]),
    /** Interrupts it, and returns its own account of the run. */
    async finish() {
      const { code, stderr } = await running.stop('SIGINT');
      expect(code, stderr).toBe(0);
      const count = (pattern) => Number(pattern.exec(stderr)?.[1].replaceAll(',', '') ?? 0);
      return {
        stderr,
        recorded: count(/wrote ([\d,]+) frame/),
        dropped: count(/([\d,]+) frames? passed without/),
      };
    },
  };
}

async function* framesFrom(socket: Socket): AsyncGenerator<Buffer> {
  const sizeOf = (bytes) => (bytes.length < 4 ? 4 : 4 + bytes.readInt32BE());
  let [chunks, length, wanted] = [[], 0, 4];
  for await (const chunk of socket) {
    chunks.push(chunk);
    length += chunk.length;
    if (length < wanted) continue;
    let rest = Buffer.concat(chunks);
    for (; sizeOf(rest) <= rest.length; rest = rest.subarray(sizeOf(rest)))
      yield rest.subarray(0, sizeOf(rest));
    [chunks, length, wanted] = [[rest], rest.length, sizeOf(rest)];
  }
}

const ANSWERS = {
  0: response('Produce', 7),
  12: response('Heartbeat', 0),
  17: response('SaslHandshake', 1, { Mechanisms: ['PLAIN'] }),
  36: response('SaslAuthenticate', 1, {
    ErrorCode: 58,
    ErrorMessage: 'Authentication failed: Invalid username or password',
  }),
};

/** Answers Produce and Heartbeat, refuses every login, and gives other requests `otherAnswer`. Returns HOST:PORT. */
export async function startAnsweringBroker(otherAnswer?: Buffer): Promise<string> {
  const serve = async (socket) => {
    for await (const frame of framesFrom(socket)) {
      const key = frame.readInt16BE(4);
      if (key === 36) socket.end(ANSWERS[key]);
      else if (!socket.write(ANSWERS[key] ?? otherAnswer)) await once(socket, 'drain');
    }
  };
  const server = createServer({ noDelay: true }, (socket) => serve(socket).catch(() => socket.destroy()));
  await once(server.listen({ host: HOST, port: 0, backlog: 4096 }), 'listening');
  onTestFinished(() => void server.close());
  return `${HOST}:${server.address().port}`;
}

export function openClient(port: number, host = HOST) {
  const socket = connect({ host, port, noDelay: true }).on('error', () => {});
  const frames = framesFrom(socket);
  /** The next frame, or undefined once the connection is closed. */
  const next = () =>
    frames.next().then(
      ({ value }) => value,
      () => undefined,
    );
  const ask = (frame: Buffer) => {
    socket.write(frame);
    return next();
  };
  return {
    socket,
    next,
    ask,
    isServed: async () => (await ask(request('Heartbeat', 0)))?.equals(ANSWERS[12]) ?? false,
  };
}

export function produce(bytes: number): Buffer {
  return request('Produce', 7, {
    Acks: 1,
    TopicData: [{ Name: 'orders', PartitionData: [{ Records: Buffer.alloc(bytes, 'x') }] }],
  });
}
