// Numbers and wire text as people read them.

const UNITS = ['KiB', 'MiB', 'GiB', 'TiB'];

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const power = Math.min(UNITS.length, Math.floor(Math.log2(bytes) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power - 1]}`;
}

export function formatDuration(milliseconds: number): string {
  const scaled = (unit: number, name: string): string =>
    `${Number((milliseconds / unit).toFixed(1))} ${name}`;
  if (milliseconds < 10) return scaled(1, 'ms');
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 120_000) return scaled(1000, 's');
  if (milliseconds < 3_600_000) return scaled(60_000, 'min');
  return milliseconds < 172_800_000 ? scaled(3_600_000, 'h') : scaled(86_400_000, 'days');
}

const DAY_MS = 86_400_000;

/** By UTC, as times are shown. */
export function onSeveralDays(times: readonly number[]): boolean {
  const day = Math.floor((times[0] ?? 0) / DAY_MS);
  return times.some((time) => Math.floor(time / DAY_MS) !== day);
}

/** In UTC, to the millisecond. */
export function formatTime(time: number, dated: boolean): string {
  const text = new Date(time).toISOString();
  return dated ? text.slice(0, -1).replace('T', ' ') : text.slice(-13, -1);
}

export function counted(count: number, singular: string, plural = `${singular}s`): string {
  // Not `Intl`, whose loading would be a tenth of a short command's time.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? singular : plural}`;
}

/** "a, b, c and 4 more". */
export function listed(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Makes control and direction characters visible, so that text from the wire cannot act on a terminal or page. */
export function printable(text: string, maxLength = 500): string {
  const cut = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  if (!/[^ -~]/.test(cut)) return cut;
  return cut.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return (
      ESCAPES[character] ??
      (code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u{${code.toString(16)}}`)
    );
  });
}

/** One UTF-16 unit as JSON and Java's properties files escape it. */
export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** The source of a pattern that matches exactly this text. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
