import { fromUtf8, int16At } from '../../shared/bytes.ts';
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
  placeOf(request: Uint8Array, likely: number): number {
    const length = int16At(request, CLIENT_ID_AT);
    if (length <= 0 || TEXT_AT + length > request.length) return NONE;
    const known = this.encoded[likely];
    let same = known?.length === length;
    for (let at = 0; same && at < length; at++) same = known?.[at] === request[TEXT_AT + at];
    if (same) return likely;

    const bytes = request.slice(TEXT_AT, TEXT_AT + length);
    const name = fromUtf8(bytes);
    const place = this.places.get(name);
    if (place !== undefined || this.names.length > MAX_CLIENT_IDS) return place ?? NONE;
    this.places.set(name, this.names.length);
    this.encoded.push(bytes);
    return this.names.push(name) - 1;
  }
}
