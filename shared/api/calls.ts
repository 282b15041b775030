// Every call that a window may make, with the shape of its arguments. A front passes on nothing else.
import { z } from 'zod';
import type { EngineApi } from './engine.ts';
import { type HostApi, MENU_NAMES } from './host.ts';
import type { ProxyOptions } from './proxy-options.ts';
import type { RowQuery } from './rows.ts';

/** Makes the compiler ask for a line here when an API gains a method, or an object a key. */
type Calls<Api> = {
  [Name in keyof Api]: Api[Name] extends (...args: infer Args) => unknown ? z.ZodType<Args> : never;
};
type Shape<Value> = Record<keyof Value, z.ZodType>;

const none = z.tuple([]);
const natural = z.int().nonnegative();
const text = z.string();

const rowQuery = z.strictObject({
  connection: natural.optional(),
  client: text.optional(),
} satisfies Shape<RowQuery>);

const proxyOptions = z.strictObject({
  target: text,
  listen: text.optional(),
  brokerPorts: text.optional(),
  advertiseHost: text.optional(),
  routes: z.array(text).optional(),
  versions: z.enum(['known', 'off', 'legacy-sasl']).optional(),
  caps: z.array(text).optional(),
  maxSize: text.optional(),
  records: z.boolean().optional(),
} satisfies Shape<ProxyOptions>);

const menuEntry = z.strictObject({
  id: text,
  title: text,
  menu: z.enum(MENU_NAMES),
  shortcut: text.optional(),
  enabled: z.boolean(),
});

export const ENGINE_CALLS: Calls<EngineApi> = {
  nextStatus: z.tuple([z.int()]),
  startProxy: z.tuple([proxyOptions]),
  stopProxy: none,
  closeCapture: none,
  rows: z.tuple([rowQuery, z.int(), natural]),
  position: z.tuple([rowQuery, natural]),
  rowOfFrame: z.tuple([natural]),
  rowDetail: z.tuple([natural]),
  frameBytes: z.tuple([natural, z.enum(['received', 'forwarded']), natural, natural]),
  clients: none,
};

export const HOST_CALLS: Calls<HostApi> = {
  chooseAndOpen: none,
  chooseAndSave: none,
  recentTargets: none,
  rememberTarget: z.tuple([text]),
  copyText: z.tuple([text]),
  setMenu: z.tuple([z.array(menuEntry)]),
  takeLaunchRefusal: none,
};
