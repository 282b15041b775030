// What a capture keeps of an injected fault. It never holds the rule's filter, which may name topics and users.
import * as z from 'zod/mini';
import { formatDuration } from '../format.ts';
import { errorName } from '../protocol/error-codes.ts';

/** This shape is part of the capture format. */
export const fault = z.object({
  action: z.enum([
    'delay',
    'error',
    'lose-reply',
    'disconnect',
    'throttle',
    'refuse-login',
    'expire-session',
  ]),
  /** For `delay`, `throttle` and `expire-session`. */
  ms: z.optional(z.number()),
  /** For `error`. */
  code: z.optional(z.number()),
  /** The frame did not reach the other side. */
  withheld: z.optional(z.boolean()),
});

export type Fault = z.infer<typeof fault>;

/** Whether Kaftap answers in the broker's place. */
export function isRefusal({ action }: Fault): boolean {
  return action === 'error' || action === 'refuse-login';
}

/** The action as a rule spells it, such as `delay 3 s`. */
export function faultName({ action, ms, code }: Fault): string {
  if (code !== undefined) return `${action} ${errorName(code)}`;
  return ms === undefined ? action : `${action} ${formatDuration(ms)}`;
}
