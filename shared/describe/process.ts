import type { ClientProcess } from '../capture/events.ts';
import { printable } from '../format.ts';

const RUNTIMES = new Map([
  ['jvm', 'JVM'],
  ['python', 'Python'],
  ['node', 'Node'],
]);

/** Such as "billing.jar, pid 4711 (JVM 17.0.9)". Null for a connection that no hook reported. */
export function describeProcess(process: ClientProcess | undefined): string | null {
  if (!process) return null;
  const { name, pid, runtime, version } = process;
  return printable(`${name}, pid ${pid} (${RUNTIMES.get(runtime) ?? runtime} ${version})`);
}
