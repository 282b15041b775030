import type { FaultStatus } from '../faults/rule-set.ts';
import type { ProxySetup } from '../options/proxy-options.ts';
import type { RunStatus } from './run.ts';
import type { TlsFileLabels } from './tls-files.ts';

export interface Notice {
  /** Stable, for programs: `capture-size-limit`, `truncated`, `beyond-loopback`, … */
  code: string;
  message: string;
}

/** One broker's listener. `advertised` is the address that the broker gave out, before rewriting. */
export interface BrokerListener {
  nodeId: number;
  advertised: string;
  listen: string;
}

export interface CaptureStatus {
  /** Changes when another capture takes this one's place: drop everything read from the old one. */
  id: number;
  /** The file's name once it is saved or opened. */
  name: string | null;
  /** Whether closing the capture now would lose traffic. */
  unsaved: boolean;
  recording: boolean;
  /** How far a file has been read, from 0 to 1; null when that is done. */
  loading: number | null;
  /** It is a file of packets, which can be read again with a key log. */
  takesKeyLog?: boolean;
  setup: ProxySetup | null;
  /** How often the proxy's options were changed, or it was resumed. */
  optionChanges: number;
  /** For a proxy that `changeOptions` can change or resume: its certificates and keys. */
  changeable?: { files: TlsFileLabels };
  /** Why none of the proxy's targets can be reached, while none can. */
  unreachable?: string;
  /** The fault rules of a running proxy. Undefined for a capture that can take none. */
  faults?: FaultStatus[];
  /** For a capture that hooks fill. */
  run?: RunStatus;
  brokers: BrokerListener[];
  /** The time of the first row, in milliseconds since the epoch. */
  startedAt: number | null;
  /** Its times are shown with their dates. */
  spansDays?: boolean;
  rows: number;
  frames: number;
  /** Grows when a user name in earlier rows is masked or restored: read them again. */
  amended: number;
  connections: number;
  openConnections: number;
  bytes: number;
  maxBytes: number | null;
  /** Frames that were relayed but could not be recorded. */
  droppedFrames: number;
  notices: Notice[];
}

export interface Status {
  /** Grows with every change to the status, the rows or the connections. */
  revision: number;
  capture: CaptureStatus | null;
}
