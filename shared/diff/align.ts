/**
 * Pairs two sequences in order, for the highest total `similarity`. Items with a similarity of 0 are never
 * paired. Of equally good pairings, it takes the one that pairs earliest.
 */
export function align<Item>(
  left: readonly Item[],
  right: readonly Item[],
  similarity: (left: Item, right: Item) => number,
): [Item | undefined, Item | undefined][] {
  const width = right.length + 1;
  const best = new Uint32Array((left.length + 1) * width);
  const from = (l: number, r: number): number => best[l * width + r] ?? 0;
  const paired = (l: number, r: number): number => {
    const [one, other] = [left[l], right[r]];
    const score = one === undefined || other === undefined ? 0 : similarity(one, other);
    return score > 0 ? score + from(l + 1, r + 1) : -1;
  };
  for (let l = left.length - 1; l >= 0; l--)
    for (let r = right.length - 1; r >= 0; r--)
      best[l * width + r] = Math.max(paired(l, r), from(l + 1, r), from(l, r + 1));

  const pairs: [Item | undefined, Item | undefined][] = [];
  for (let l = 0, r = 0; l < left.length || r < right.length; ) {
    if (paired(l, r) === from(l, r)) pairs.push([left[l++], right[r++]]);
    else if (l < left.length && from(l + 1, r) === from(l, r)) pairs.push([left[l++], undefined]);
    else pairs.push([undefined, right[r++]]);
  }
  return pairs;
}
