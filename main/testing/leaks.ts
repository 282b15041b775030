import type { Frame } from '../../shared/capture/frame.ts';

/** The parts of a base64 text that the secret alone decides, wherever in a triplet it starts. */
function base64Forms(secret: Buffer): string[] {
  return [0, 1, 2].flatMap((skip) => {
    const whole = secret.subarray(skip, secret.length - ((secret.length - skip) % 3));
    return [whole.toString('base64'), whole.toString('base64url')];
  });
}

function formsOf(secret: string | Uint8Array): Buffer[] {
  const bytes = Buffer.from(secret);
  const hex = bytes.toString('hex');
  const forms = [hex, hex.toUpperCase(), bytes.join(), ...base64Forms(bytes)];
  if (typeof secret !== 'string') return [bytes, ...forms.map((form) => Buffer.from(form))];
  forms.push(JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret));
  return [bytes, Buffer.from(secret, 'utf16le'), ...forms.map((form) => Buffer.from(form))];
}

/** The secrets that `kept` holds, plain or as hex, base64, JSON, a URL, UTF-16 or a list of numbers. */
export function leakedSecrets<Secret extends string | Uint8Array>(
  kept: string | Uint8Array,
  secrets: readonly Secret[],
): Secret[] {
  const haystack = Buffer.from(kept);
  return secrets.filter((secret) => formsOf(secret).some((form) => haystack.includes(form)));
}

/** Any value as text to search, with its bytes as hex. */
export function searchable(value: unknown): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, key, item) {
    const original = this[key];
    if (original instanceof Uint8Array) return Buffer.from(original).toString('hex');
    return typeof item === 'bigint' ? String(item) : item;
  });
}

const PIECE_LENGTH = 10;

/** A test for any stretch of these secrets, since a damaged one is still most of a secret. */
export function piecesOf(secrets: readonly string[]): RegExp {
  const pieces = secrets.flatMap((secret) =>
    Array.from({ length: (secret.length - PIECE_LENGTH + 1) >> 1 }, (_, index) =>
      secret.slice(2 * index, 2 * index + PIECE_LENGTH),
    ),
  );
  return new RegExp(pieces.map((piece) => piece.replace(/[^\w]/g, '\\$&')).join('|') || '(?!)');
}

/** All that is kept of some frames, as text in which bytes stand for themselves. */
export function keptText(frames: readonly Frame[]): string {
  return frames
    .flatMap(({ bytes, forwarded, notes }) => [
      Buffer.from(bytes).toString('latin1'),
      forwarded && Buffer.from(forwarded).toString('latin1'),
      notes && JSON.stringify(notes),
    ])
    .join('\n');
}
