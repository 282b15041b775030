// The name that a mistyped one most likely stands for.

/** Kafka allows no longer topic name. */
const MAX_NAME_LENGTH = 249;

function normalised(name: string): string {
  return name.trim().toLowerCase().replace(/[._]/g, '-');
}

/** Whether one character added, removed, changed or swapped with its neighbour makes the names equal. */
function isOneEditApart(one: string, other: string): boolean {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  const restsMatch = (skipOne: number, skipOther: number): boolean =>
    one.slice(at + skipOne) === other.slice(at + skipOther);
  const swapped = one[at] === other[at + 1] && one[at + 1] === other[at];
  return restsMatch(1, 1) || restsMatch(1, 0) || restsMatch(0, 1) || (swapped && restsMatch(2, 2));
}

/** One that differs only in case or separators, or else by one edit. */
export function nearName(name: string, names: readonly string[]): string | undefined {
  if (name.length > MAX_NAME_LENGTH) return undefined;
  const wanted = normalised(name);
  const others = names.filter((other) => other !== name && Math.abs(other.length - wanted.length) <= 1);
  return (
    others.find((other) => normalised(other) === wanted) ??
    others.find((other) => wanted.length > 3 && isOneEditApart(wanted, normalised(other)))
  );
}
