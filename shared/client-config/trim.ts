/** Each client has its own idea of white space, and none has JavaScript's. */
export function trimWhere(text: string, isSpace: (character: string) => boolean): string {
  let [start, end] = [0, text.length];
  while (start < end && isSpace(text.charAt(start))) start++;
  while (start < end && isSpace(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}
