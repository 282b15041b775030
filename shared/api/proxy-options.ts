export type VersionMode = 'known' | 'off' | 'legacy-sasl';

/** The options of `kaftap proxy` as the user typed them. The engine checks them, for every front alike. */
export interface ProxyOptions {
  /** `HOST:PORT`, or several with commas. */
  target: string;
  /** `HOST:PORT` or `PORT`. The default is port 19092 on IPv4 and IPv6 loopback. */
  listen?: string;
  /** `FIRST-LAST`. The default is the free ports after the listening one. */
  brokerPorts?: string;
  advertiseHost?: string;
  /** Each `ADVERTISED=REACHABLE`. */
  routes?: string[];
  versions?: VersionMode;
  /** Each `API=MIN..MAX`. */
  caps?: string[];
  /** Such as `500MB` or `2GiB`. */
  maxSize?: string;
  /** False keeps record contents out of the capture. */
  records?: boolean;
}
