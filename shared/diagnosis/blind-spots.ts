import { type CaptureEvent, LEFT_ALONE, UNHEARD } from '../capture/events.ts';
import { type Frame, LABEL } from '../capture/frame.ts';
import { counted } from '../format.ts';
import type { BlindSpot, BlindSpotKind } from './findings.ts';

/** The notices which mean that the capture lacks traffic. They are matched by code, as an export may reword them. */
const NOTICES = new Map<string, BlindSpot>([
  ['truncated', { kind: 'cut', summary: 'the file is cut short' }],
  ['unfinished', { kind: 'cut', summary: 'the file ends before its recording did' }],
  ['incomplete', { kind: 'cut', summary: 'only the start of the file was read' }],
  ['damaged', { kind: 'damaged', summary: 'the file is damaged, and was read only up to the damage' }],
  [LEFT_ALONE, { kind: 'left-alone', summary: 'a librdkafka client was left alone, and is not recorded' }],
  [UNHEARD, { kind: 'cut', summary: 'traffic is missing from a process that ended before Kaftap took it' }],
  ['snap-length', { kind: 'skipped-packets', summary: 'the snap length cut packets short' }],
  ['unknown-link-type', { kind: 'skipped-packets', summary: 'packets of an unknown link type were skipped' }],
]);

/** Counts whatever could hide a fault. It reads only what the log stores, so an export has the same blind spots. */
export class BlindSpots {
  private readonly noticed = new Set<BlindSpot>();
  private readonly gaps = new Set<number>();
  private readonly encrypted = new Set<number>();
  /** The count of frames, by connection. */
  private readonly notKept = new Map<number, number>();
  private dropped = 0;

  /** Whether frames are missing from the midst of the traffic, or cannot be read there. */
  get lacksFrames(): boolean {
    return this.dropped > 0 || this.gaps.size > 0 || this.notKept.size > 0;
  }

  addFrame({ labels, connection }: Frame): void {
    if (labels & LABEL['not-kept']) this.notKept.set(connection, (this.notKept.get(connection) ?? 0) + 1);
  }

  addEvent(event: CaptureEvent): void {
    const spot = event.type === 'notice' && NOTICES.get(event.code);
    if (spot) this.noticed.add(spot);
    if (event.type === 'dropped') this.dropped = Math.max(this.dropped, event.frames);
    if (event.type === 'gap') this.gaps.add(event.connection);
    if (event.type === 'tls' && event.leg === 'relayed' && ['server-hello', 'encrypted'].includes(event.step))
      this.encrypted.add(event.connection);
    if (event.type === 'tls' && event.decrypted) this.encrypted.delete(event.connection);
  }

  /** Those of the capture as a whole, then those of the given connections, or of all. */
  list(connections?: ReadonlySet<number>): BlindSpot[] {
    const among = (ids: Iterable<number>): number[] => [...ids].filter((id) => connections?.has(id) ?? true);
    const spot = (
      kind: BlindSpotKind,
      count: number,
      noun: string,
      words: (them: string) => string,
    ): BlindSpot[] => (count > 0 ? [{ kind, count, summary: words(counted(count, noun)) }] : []);
    const notKept = among(this.notKept.keys()).reduce((sum, id) => sum + (this.notKept.get(id) ?? 0), 0);
    return [
      ...this.noticed,
      ...spot('dropped', this.dropped, 'frame', (them) => `${them} passed without being recorded`),
      ...spot('gap', among(this.gaps).length, 'connection', (them) => `traffic is missing from ${them}`),
      ...spot('not-kept', notKept, 'frame', (them) => `the contents of ${them} were not kept`),
      ...spot(
        'ciphertext',
        among(this.encrypted).length,
        'connection',
        (them) => `TLS hides what was said on ${them}`,
      ),
    ];
  }
}

/** The warning to show beside every verdict. Empty when there are no blind spots. */
export function blindSpotWarning(spots: readonly BlindSpot[]): string[] {
  return spots.length > 0
    ? [`A fault could be hidden: ${spots.map(({ summary }) => summary).join('; ')}.`]
    : [];
}
