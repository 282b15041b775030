import type { Fault } from '../../../shared/capture/fault.ts';
import { LABEL } from '../../../shared/capture/frame.ts';
import type { Capture } from '../../capture/capture.ts';

export function faultAt(capture: Capture, row: number): Fault | undefined {
  return (capture.index.labels[row] ?? 0) & LABEL.injected ? capture.frameAt(row)?.notes?.fault : undefined;
}

/** Whether an injected fault kept the frame from the other side. */
export function isWithheld(capture: Capture, row: number): boolean {
  return faultAt(capture, row)?.withheld === true;
}
