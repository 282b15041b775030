import { copyOf, isSameFrom } from '../bytes.ts';
import { type Decoded, decodeFrame } from '../capture/decode.ts';
import type { Frame } from '../capture/frame.ts';
import { RESPONSE_BODY_AT } from '../protocol/request-head.ts';
import type { LazyFrame } from './analyser.ts';

const MAX_KEPT_BYTES = 64 * 1024;

/** Every failed response is decoded, and a client that retries gets the same one again and again. */
export class RepeatedErrors {
  /** By API key. */
  private readonly latest = new Map<number, Pick<Frame, 'version' | 'bytes'> & { decoded: Decoded }>();

  /** The header may be that of an earlier frame. Undefined for a frame that is not worth keeping. */
  decode({ frame, range }: LazyFrame): Decoded | undefined {
    const { apiKey, version, labels, notes } = frame;
    if (labels !== 0 || notes || range.end - range.start > MAX_KEPT_BYTES) return undefined;
    const known = this.latest.get(apiKey);
    if (known?.version === version && isSameFrom(RESPONSE_BODY_AT, known.bytes, range)) return known.decoded;
    const bytes = copyOf(frame.bytes);
    const decoded = decodeFrame(frame, bytes);
    this.latest.set(apiKey, { version, bytes, decoded });
    return decoded;
  }
}
