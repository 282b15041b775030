import type { Value } from './value.ts';

const lazyLists = new WeakSet<readonly unknown[]>();

/** An array that holds no items, but makes each when it is read. Every way to read an array works on it. */
export function lazyList<Item>(length: number, itemAt: (index: number) => Item): Item[] {
  const indexOf = (key: string | symbol): number => {
    const index = typeof key === 'string' ? Number(key) : -1;
    return index < length ? index : -1;
  };
  const list = new Proxy<Item[]>([], {
    has: (empty, key) => indexOf(key) >= 0 || Reflect.has(empty, key),
    get(empty, key): unknown {
      if (key === 'length') return length;
      const index = indexOf(key);
      return index >= 0 ? itemAt(index) : Reflect.get(empty, key);
    },
  });
  lazyLists.add(list);
  return list;
}

export function isLazy(list: readonly unknown[]): boolean {
  return lazyLists.has(list);
}

/** Like `list.map`, but a lazy list gives a lazy list. */
export function mapList(list: Value[], convert: (item: Value) => Value): Value[] {
  if (!isLazy(list)) return list.map((item) => convert(item));
  return lazyList(list.length, (index) => convert(list[index] ?? null));
}
