// The secrets of TLS sessions, from key logs in the SSLKEYLOGFILE format (RFC 9850). They stay in this object and
// in the ciphers made from it: nothing here is ever recorded or printed.
import { fromUtf8 } from '../bytes.ts';

/** `Session-ID` is the older form for TLS 1.2, which Java's agents write. It goes by the broker's session id. */
export type SecretLabel =
  | 'CLIENT_RANDOM'
  | 'Session-ID'
  | `${'CLIENT' | 'SERVER'}_${'HANDSHAKE_TRAFFIC_SECRET' | 'TRAFFIC_SECRET_0'}`;

/** It may stand anywhere in a line, as after a logger's prefix or the cut line of a program that died. */
const ENTRY =
  /(CLIENT_RANDOM|Session-ID|(?:CLIENT|SERVER)_(?:HANDSHAKE_TRAFFIC_SECRET|TRAFFIC_SECRET_0))[ \t:]+([\da-f]{64})[ \t]+(?:Master-Key:)?([\da-f]{96}|[\da-f]{64})(?![\da-f])/gi;
/** More than any entry takes. */
const MAX_ENTRY_LENGTH = 512;

/** Entries are ASCII, so without its zero bytes the UTF-16 that PowerShell's `>` writes reads the same. */
function textOf(bytes: Uint8Array): string {
  return fromUtf8(bytes).replaceAll('\0', '');
}

export function holdsKeys(bytes: Uint8Array): boolean {
  return textOf(bytes).search(ENTRY) >= 0;
}

export class KeyLog {
  /** More keys may come, so a connection that lacks one waits a little for it. */
  growing = false;
  /** Whether any key log was added, even an empty one. */
  given = false;
  /** How many entries were read. */
  entries = 0;

  /** In hex, by label and session. */
  private readonly secrets = new Map<string, string>();

  /**
   * Adds a key log, and returns the function that takes its bytes, however they are split. A last line counts
   * without its line end, and is read again when more of it comes.
   */
  add(): (chunk: Uint8Array) => void {
    this.given = true;
    let lastLine = '';
    return (chunk) => {
      const text = lastLine + textOf(chunk);
      for (const [, label = '', session = '', secret = ''] of text.matchAll(ENTRY)) {
        this.secrets.set(nameOf(label, session), secret);
        this.entries++;
      }
      lastLine = text.slice(Math.max(text.lastIndexOf('\n') + 1, text.length - MAX_ENTRY_LENGTH));
    };
  }

  /** Takes the secrets of `earlier` that this one lacks. */
  inherit(earlier: KeyLog): void {
    for (const [name, secret] of earlier.secrets) if (!this.secrets.has(name)) this.secrets.set(name, secret);
  }

  /** `session` is the client random or the session id, in hex. A secret of another length than `bytes` was cut short, and counts as missing. */
  secret(label: SecretLabel, session: string, bytes: number): Uint8Array | undefined {
    const hex = this.secrets.get(nameOf(label, session));
    if (hex?.length !== 2 * bytes) return undefined;
    return Uint8Array.from({ length: bytes }, (_, at) => Number.parseInt(hex.slice(2 * at, 2 * at + 2), 16));
  }
}

function nameOf(label: string, session: string): string {
  return (label + session).toLowerCase();
}
