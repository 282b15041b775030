import type { CaptureStatus } from '../../shared/api/status.ts';
import type { Term } from '../../shared/filter/source.ts';
import type { KeyLog } from '../../shared/tls/key-log.ts';
import type { Capture, CaptureNeeds } from './capture.ts';

export type SourceStatus = Pick<
  CaptureStatus,
  | 'recording'
  | 'loading'
  | 'maxBytes'
  | 'droppedFrames'
  | 'notices'
  | 'faults'
  | 'takesKeyLog'
  | 'changeable'
  | 'unreachable'
>;

/** Where a capture comes from: a running proxy, the hooks of a run, or a file. */
export interface Source {
  readonly capture: Capture;
  status(): SourceStatus;
  /** Resolves once all that the source has so far is in the capture. */
  settled(): Promise<void>;
  /** Ends the source. The capture stays readable. */
  stop(): Promise<void>;
  /** For a proxy: masks this password wherever it is given as a user name, though it may never cross the wire. */
  addSecret?(secret: string): Promise<void>;
  /** For a proxy: records this as `checkedFamily` in the `open` event of each later connection. */
  setCheckedFamily?(label: string | undefined): Promise<void>;
  /** Lets go of the capture, and removes its log if that is temporary. */
  close(): Promise<void>;
}

export interface SourceOptions extends CaptureNeeds {
  /** Called when the capture or the status has changed. */
  changed(): void;
  /** The folder for temporary logs. The default is the system's. */
  scratch?: string;
  /** For packets: the secrets that decrypt their TLS. */
  keys?: KeyLog;
  /** For a file that is only searched with this filter. Of packets, only the frames that may match are kept. */
  onlyFor?: Term;
}
