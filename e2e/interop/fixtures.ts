import { readFileSync } from 'node:fs';
import { test as base, expect } from 'vitest';
import type { Action } from '../lab/clients/clients.ts';
import { type Capture, type FrameLine, type RunningProxy, runKaftap, startProxy } from '../lab/kaftap-cli.ts';
import { attachLab, uniqueName } from '../lab/lab.ts';
import type { ListenerName } from '../lab/listeners.ts';
import type { ProcessOptions } from '../lab/processes.ts';

export const lab = attachLab();

type ProxyTo = (listener: ListenerName, args?: string[]) => Promise<RunningProxy>;

/** `proxyTo` puts Kaftap in front of a listener, with routes where it advertises closed ports. */
export const test = base.extend<{ proxyTo: ProxyTo }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  proxyTo: async ({}, use) => {
    const proxies: RunningProxy[] = [];
    await use(async (listener, args = []) => {
      const routes = /unreachable/i.test(listener) ? lab.routes(listener) : [];
      const proxy = await startProxy(lab.address(listener), [
        ...routes.flatMap((route) => ['--route', route]),
        ...args,
      ]);
      proxies.push(proxy);
      return proxy;
    });
    await Promise.all(proxies.map((proxy) => proxy.dispose()));
  },
});

/** Produces to a new topic with a partition on each broker, then consumes it in a new group. */
export async function roundTrip(count: number): Promise<Action[]> {
  const topic = await lab.createTopic('interop', { partitions: 3 });
  return [
    { kind: 'produce', topic, count },
    { kind: 'consume', topic, count, group: uniqueName('group') },
  ];
}

export function framesOf(capture: Capture, api: string, direction?: FrameLine['direction']): FrameLine[] {
  return capture.frames.filter(
    (frame) => frame.api === api && frame.direction === (direction ?? frame.direction),
  );
}

/** The different values that `pick` finds, in order. */
export function distinct<Item, Value>(items: Item[], pick: (item: Item) => Value): Value[] {
  return [...new Set(items.map(pick))].sort();
}

export function expectAllDecoded({ frames }: Capture): void {
  expect(frames).not.toEqual([]);
  expect(
    frames.filter(({ labels }) => labels.includes('malformed') || labels.includes('unknown-api')),
  ).toEqual([]);
}

/** Looks for each secret, as it is and in hex and base64, in the capture file and in all that Kaftap printed. */
export function expectNoSecret(capture: Capture, ...secrets: (string | Buffer)[]): void {
  const everything = Buffer.concat([readFileSync(capture.file), Buffer.from(capture.output)]);
  for (const secret of secrets.map((each) => Buffer.from(each))) {
    const forms = [secret, secret.toString('hex'), secret.toString('base64')];
    expect(forms.filter((form) => everything.includes(form)).map(String)).toEqual([]);
  }
  // A SCRAM proof or server signature permits offline guessing.
  expect(everything.toString('latin1').match(/\b[pv]=[\w+/]{43,}=/g)).toBeNull();
}

/** Every client here logs an address that it fails to reach. */
export function closedPortsIn(log: string, listener: ListenerName): string[] {
  return lab
    .routes(listener)
    .map((route) => route.slice(0, route.indexOf('=')))
    .filter((advertised) => log.includes(advertised));
}

/** Runs a Kafka client under a Kaftap that is stopped until the client has ended. */
export async function expectMissingWhileStopped(command: string[], options?: ProcessOptions): Promise<void> {
  const script = 'kill -STOP $PPID; "$@"; kill -CONT $PPID';
  const { stderr } = await runKaftap(['run', '--', 'sh', '-c', script, 'sh', ...command], options);
  expect(stderr).toContain('A fault could be hidden: traffic is missing from a process');
  expect(stderr).not.toContain('nothing there dialled');
}
