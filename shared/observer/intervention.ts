// Notes on a recorded frame what a relay did with it.
import type { Fault } from '../capture/fault.ts';
import { type Change, type Frame, LABEL } from '../capture/frame.ts';
import { maskedCopy } from '../masking/mask.ts';
import { note } from '../masking/mask-frame.ts';

/** What was sent on in place of a frame. The capture keeps both forms. */
export interface Replacement {
  bytes: Uint8Array;
  /** Bits of `LABEL`. */
  labels: number;
  changes: Change[];
}

/** What a relay did with a frame, other than pass it on at once. */
export interface Intervention {
  replacement?: Replacement;
  fault?: Fault;
}

export function addIntervention(frame: Frame, { replacement, fault }: Intervention): void {
  if (replacement) addReplacement(frame, replacement);
  if (!fault) return;
  frame.labels |= LABEL.injected;
  note(frame, { fault });
}

/** `frame` is masked already. Its replacement is kept only where the same masks are known to fit. */
function addReplacement(frame: Frame, { bytes, labels, changes }: Replacement): void {
  frame.labels |= labels;
  note(frame, { changes });
  const hasSecrets = frame.labels & (LABEL.masked | LABEL['not-kept']);
  // Besides the rewriters, only a fault replaces a frame with secrets, and it overwrites one number of a response.
  const masksFit =
    labels & LABEL.injected
      ? frame.direction === 'response'
      : labels === LABEL['addresses-rewritten'] || labels === LABEL['versions-rewritten'];
  if (hasSecrets && !masksFit) return;
  // Records come before the addresses and keep their offsets; trailing bytes keep theirs from the end.
  const growth = bytes.length - frame.size;
  const masks = (frame.notes?.masks ?? []).map(([start, end]): [number, number] =>
    end === frame.size ? [start + growth, end + growth] : [start, end],
  );
  frame.forwarded = masks.length > 0 ? maskedCopy(bytes, masks) : bytes;
}
