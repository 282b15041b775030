// What the program's thread and the sending thread share.
import type { MessagePort } from 'node:worker_threads';

export interface ChannelAddress {
  port: number;
  hookToken: string;
  kaftapToken: string;
}

export interface SenderData extends ChannelAddress {
  hello: { runtime: 'node'; version: string; pid: number; name: string };
  /** Indexed by `STATE`. */
  state: Int32Array;
  /** Takes Kaftap's answers to the program's thread. */
  answers: MessagePort;
}

export const STATE = {
  /** Bytes that the system has not yet taken. The hello counts as one until Kaftap answers it. */
  queued: 0,
  /** 1 once the channel has closed for good. */
  closed: 1,
  /** Grows with each answer, and when the channel closes. */
  news: 2,
} as const;
