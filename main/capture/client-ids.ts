import { type ByteRange, copyOf, fromUtf8, int16At } from '../../shared/bytes.ts';
import { MAX_CLIENT_IDS } from '../../shared/limits.ts';
import { CLIENT_ID_AT } from '../../shared/protocol/request-head.ts';

const NONE = 0;
const TEXT_AT = CLIENT_ID_AT + 2;

/** Numbers the client ids of a capture, so that the index holds a number for each frame. */
export class ClientIds {
  /** Index 0 stands for no client id. */
  readonly names: (string | null)[] = [null];

  private readonly places = new Map<string, number>();
  private readonly encoded: Uint8Array[] = [new Uint8Array()];

  /** The index of a request's client id in `names`. `likely` is compared first, which avoids decoding the id. */
  placeOf({ source, start, end }: ByteRange, likely: number): number {
    const text = start + TEXT_AT;
    const length = int16At(source, start + CLIENT_ID_AT);
    if (length <= 0 || text + length > end) return NONE;
    const known = this.encoded[likely];
    let same = 0;
    if (known?.length === length) while (same < length && known[same] === source[text + same]) same++;
    return same === length ? likely : this.findOrAdd(copyOf(source.subarray(text, text + length)));
  }

  private findOrAdd(bytes: Uint8Array): number {
    const name = fromUtf8(bytes);
    const place = this.places.get(name);
    if (place !== undefined || this.names.length > MAX_CLIENT_IDS) return place ?? NONE;
    this.places.set(name, this.names.length);
    this.encoded.push(bytes);
    return this.names.push(name) - 1;
  }
}
