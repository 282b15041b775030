/** Chromium caps an element near 33 million device pixels, which zoom and a dense screen eat into. */
const MAX_SCROLL_HEIGHT = 4_000_000;

export interface ScrollGeometry {
  /** The height of the element that gives the scroll bar its length. */
  scrollHeight: number;
  /** The furthest that the content can move, in pixels of content. */
  maxOffset: number;
  /** Pixels of content per pixel of scrolling: 1 until the content outgrows the cap. */
  scale: number;
}

export function scrollGeometry(contentHeight: number, viewportHeight: number): ScrollGeometry {
  const scrollHeight = Math.min(contentHeight, MAX_SCROLL_HEIGHT);
  const maxOffset = Math.max(0, contentHeight - viewportHeight);
  const scale = contentHeight > scrollHeight ? maxOffset / (scrollHeight - viewportHeight) : 1;
  return { scrollHeight, maxOffset, scale };
}

/** The ends snap, as a browser may stop a fraction of a pixel short, and a pixel may be many rows. */
export function offsetAt(scrollTop: number, { maxOffset, scale }: ScrollGeometry): number {
  const offset = Math.max(0, scrollTop * scale);
  return offset >= maxOffset - scale ? maxOffset : offset;
}

/** Where a navigation key leads from `index`, which is -1 when nothing is selected. Null for other keys. */
export function indexAfterKey(key: string, index: number, count: number, pageRows: number): number | null {
  const targets: Record<string, number> = {
    ArrowUp: index - 1,
    ArrowDown: index + 1,
    PageUp: index - pageRows,
    PageDown: index + pageRows,
    Home: 0,
    End: count - 1,
  };
  const target = targets[key];
  return target === undefined || count === 0 ? null : Math.min(count - 1, Math.max(0, target));
}
