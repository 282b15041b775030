const KiB = 1024;
const MiB = 1024 * KiB;

export const MAX_KEY_LOG_BYTES = 512 * MiB;
/** How long a connection waits for a growing key log to bring its key, and the bytes of all that wait. */
export const KEY_WAIT_MS = 3000;
export const MAX_KEY_WAIT_BYTES = 64 * MiB;
/** One message of a TLS handshake that is decrypted. A longer one is taken for damage. */
export const MAX_TLS_MESSAGE_BYTES = 256 * KiB;
/** Ids and tickets of TLS 1.2 sessions that are remembered, for a resumption whose key is not logged again. */
export const MAX_TLS_SESSIONS = 20_000;
