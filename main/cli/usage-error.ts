/** Commander's message as one line. An unknown option is named without its value, which may be a password. */
export function usageError(text: string): string {
  return text
    .replace(/^error: /, '')
    .replace(/^(unknown option '(?:--[^\s=']*(?=[\s=])|-[^-])).*'/s, "$1'")
    .trim()
    .replace(/\s*\n/g, ' ');
}
