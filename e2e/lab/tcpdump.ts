import { randomUUID } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { startProcess } from './processes.ts';

/** A proxy's broker listeners take the free ports after its own. */
const FOLLOWING_PORTS = 40;

/**
 * Records the traffic of one proxy, and returns a function that ends the recording. The proxy should
 * listen on a loopback address of its own, so that no other program's port falls in the range.
 */
export async function startTcpdump(
  device: string,
  proxy: string,
  file: string,
): Promise<() => Promise<void>> {
  const [host = '', port] = proxy.split(':');
  const marker = createSocket('udp4').bind(0, host).unref();
  await once(marker, 'listening');
  const markerPort = marker.address().port;
  const ports = `${port}-${Math.min(65535, Number(port) + FOLLOWING_PORTS)}`;
  const filter = `host ${host} and (tcp portrange ${ports} or udp port ${markerPort})`;
  const tcpdump = startProcess('tcpdump', [
    '-i',
    device,
    '-p',
    '-U',
    '-B',
    '16384',
    '-Z',
    'root',
    '-w',
    file,
    filter,
  ]);
  await tcpdump.waitFor(/listening on/);
  return async () => {
    // The kernel hands packets over late, but in order: once this one is in the file, all are.
    const text = randomUUID();
    marker.send(text, markerPort, host);
    while (!(await readFile(file)).includes(text)) await delay(100);
    marker.close();
    await tcpdump.stop('SIGINT');
  };
}
