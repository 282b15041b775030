// What the program's thread and the sending thread share.

export interface ChannelAddress {
  port: number;
  hookToken: string;
  kaftapToken: string;
}

export interface SenderData extends ChannelAddress {
  hello: { runtime: 'node'; version: string; pid: number; name: string };
  /** Indexed by `STATE`. */
  state: Int32Array;
}

export const STATE = {
  /** Bytes that the system has not yet taken. The hello counts as one until Kaftap answers it. */
  queued: 0,
  /** 1 once the channel has closed for good. */
  closed: 1,
} as const;
