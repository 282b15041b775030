import { type BirpcReturn, createBirpc } from 'birpc';
import * as z from 'zod/mini';
import { ENGINE_CALLS, HOST_CALLS } from './calls.ts';
import type { EngineApi } from './engine.ts';
import type { Channel, HostApi, WindowApi } from './host.ts';

const request = z.object({ t: z.literal('q'), i: z.string(), m: z.string(), a: z.array(z.unknown()) });

type Call = (...args: unknown[]) => unknown;

function checkedCalls(api: object, shapes: Record<string, z.ZodMiniType<unknown[]>>): [string, Call][] {
  return Object.entries(shapes).map(([name, shape]) => [
    name,
    (...args) => {
      const checked = shape.safeParse(args);
      if (!checked.success) throw new Error(`Bad arguments for ${name}: ${z.prettifyError(checked.error)}`);
      return Reflect.apply(Reflect.get(api, name), api, checked.data);
    },
  ]);
}

/** Answers one window's listed calls, whatever else `engine` and `host` could do. */
export function serveWindow(channel: Channel, engine: EngineApi, host: HostApi): BirpcReturn<WindowApi> {
  const calls = new Map([...checkedCalls(engine, ENGINE_CALLS), ...checkedCalls(host, HOST_CALLS)]);
  return createBirpc<WindowApi>(
    {},
    {
      post: channel.post,
      on: (listener) =>
        channel.on((message) => {
          if (request.safeParse(message).success) listener(message);
        }),
      resolver: (name) => calls.get(name),
      eventNames: ['runCommand', 'showError'],
    },
  );
}
