import { jsonOf, lineOf } from './formats.ts';
import { type Json, type Payload, readPayload } from './payload.ts';

export type RecordPart = 'key' | 'value';
type Parts = Record<RecordPart, Uint8Array | null> & { headers: { key: string; value: Uint8Array | null }[] };

/** A whole key or value, for a search. Each member is worked out when it is read. */
export interface DecodedPart {
  /** As a list shows it, but whole, unescaped and without a schema id. Binary data is `0x` and hex. */
  readonly text: string;
  /** Undefined unless it is JSON, or is decoded. An int64 is a decimal string. */
  readonly json: Json | undefined;
}

/** Reads the keys and values of one capture, with the schemas that are known so far. It never waits. */
export class PayloadDecoder {
  /** Grows whenever a payload may read differently than before. */
  revision = 0;

  private readonly listeners = new Set<() => void>();

  /** Null for a null key or value. A schema that is missing is asked for. */
  read(_topic: string, record: Parts, part: RecordPart, most?: number): Payload | null {
    const bytes = record[part];
    return bytes && readPayload(bytes, most);
  }

  decode(topic: string, record: Parts, part: RecordPart): DecodedPart | null {
    const payload = this.read(topic, record, part);
    return (
      payload && {
        get text() {
          return lineOf(payload);
        },
        get json() {
          return jsonOf(payload);
        },
      }
    );
  }

  /**
   * Whether this topic's keys or values, if they are text and their record has no `ID_HEADER`, read as that text.
   * A search may then compare their bytes.
   */
  keepsText(_topic: string, _part: RecordPart): boolean {
    return true;
  }

  /** Whether a schema has been asked for, and has neither come nor failed. */
  get waiting(): boolean {
    return false;
  }

  /** Resolves once nothing is `waiting`. It never rejects. */
  async settled(): Promise<void> {}

  /** Calls the listener after `revision` has grown, and never during a `read`. Returns what ends that. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
