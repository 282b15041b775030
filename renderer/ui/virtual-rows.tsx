import './widgets.css';
import {
  type ComponentProps,
  type ReactNode,
  type RefObject,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { offsetAt, scrollGeometry } from './scroll-geometry.ts';

interface VirtualOptions {
  count: number;
  rowHeight: number;
  /** The height of the scroller's `header`, if it has one. */
  headerHeight?: number;
  /** Keeps the last row in view as the count grows. */
  pinnedToEnd?: boolean;
  onUserScroll?(atEnd: boolean): void;
}

export interface VirtualRows {
  /** The indexes on screen, in order. */
  indexes: number[];
  first: number;
  /** How many whole rows fit. */
  pageRows: number;
  width: number;
  /** Scrolls no further than it takes to show the row. One that is far away lands in the middle. */
  reveal(index: number): void;
  layout: {
    scroller: RefObject<HTMLDivElement | null>;
    scrollHeight: number;
    headerHeight: number;
    height: number;
    shift: number;
  };
}

/**
 * Rows of one height, in any number. The scroll position is kept as an offset into the content, and the
 * scroll bar only follows it, so that wheel and keys still move by single rows when one pixel of the bar
 * stands for hundreds.
 */
export function useVirtualRows(options: VirtualOptions): VirtualRows {
  const { count, rowHeight, headerHeight = 0, pinnedToEnd } = options;
  const scroller = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const height = Math.max(0, size.height - headerHeight);
  const [wanted, setWanted] = useState(0);
  const geometry = scrollGeometry(count * rowHeight, height);
  const offset = pinnedToEnd ? geometry.maxOffset : Math.min(wanted, geometry.maxOffset);
  // Unpinning must leave the rows where they are.
  if (pinnedToEnd && wanted !== offset) setWanted(offset);

  const latest = useRef({ options, geometry, offset, mirrored: 0 });
  useLayoutEffect(() => {
    Object.assign(latest.current, { options, geometry, offset });
    const element = scroller.current;
    if (!element) return;
    // A scroll by the user whose event is still to come must not be undone.
    const reachable = Math.min(latest.current.mirrored, element.scrollHeight - element.clientHeight);
    if (Math.abs(element.scrollTop - reachable) > 1) return;
    if (Math.abs(element.scrollTop - offset / geometry.scale) >= 1)
      element.scrollTop = offset / geometry.scale;
    latest.current.mirrored = element.scrollTop;
  });

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const now = latest.current;
    const scrollTo = (target: number): void => {
      now.offset = Math.min(now.geometry.maxOffset, Math.max(0, target));
      setWanted(now.offset);
      now.options.onUserScroll?.(now.offset === now.geometry.maxOffset);
    };
    const onScroll = (): void => {
      if (element.scrollTop === now.mirrored) return;
      // A list that grows taller at its end is scrolled back by the browser, not by the user.
      const end = element.scrollHeight - element.clientHeight;
      const clamped = now.mirrored > element.scrollTop && element.scrollTop > end - 1;
      now.mirrored = element.scrollTop;
      if (!clamped) scrollTo(offsetAt(element.scrollTop, now.geometry));
    };
    const onWheel = (event: WheelEvent): void => {
      if (event.ctrlKey || event.deltaY === 0) return;
      event.preventDefault();
      scrollTo(now.offset + event.deltaY);
    };
    const measure = (): void => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    element.addEventListener('scroll', onScroll);
    element.addEventListener('wheel', onWheel, { passive: false });
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', onScroll);
      element.removeEventListener('wheel', onWheel);
    };
  }, []);

  const [reveal] = useState(() => (index: number): void => {
    const { rowHeight: rowSize, headerHeight: covered = 0 } = latest.current.options;
    const room = (scroller.current?.clientHeight ?? 0) - covered - rowSize;
    const top = index * rowSize;
    setWanted((previous) => {
      const from = Math.min(previous, latest.current.geometry.maxOffset);
      const nearest = Math.min(top, Math.max(from, top - room));
      return Math.max(0, Math.abs(nearest - from) > 2 * rowSize ? top - Math.round(room / 2) : nearest);
    });
  });

  const first = Math.floor(offset / rowHeight);
  const end = Math.min(count, Math.ceil((offset + height) / rowHeight));
  return {
    indexes: Array.from({ length: Math.max(0, end - first) }, (_, index) => first + index),
    first,
    pageRows: Math.max(1, Math.floor(height / rowHeight)),
    width: size.width,
    reveal,
    layout: {
      scroller,
      scrollHeight: geometry.scrollHeight,
      headerHeight,
      height,
      shift: first * rowHeight - offset,
    },
  };
}

interface ScrollerProps extends ComponentProps<'div'> {
  rows: VirtualRows;
  /** Stays above the rows. */
  header?: ReactNode;
}

/** Its children are the rows of `rows.indexes`, each exactly one row high. */
export function VirtualScroller({
  rows,
  header,
  className = '',
  children,
  ...rest
}: ScrollerProps): ReactNode {
  const { scroller, scrollHeight, headerHeight, height, shift } = rows.layout;
  return (
    <div ref={scroller} className={`virtual-scroller ${className}`} {...rest}>
      {header && <div className="virtual-header">{header}</div>}
      <div style={{ height: scrollHeight }}>
        <div
          className="virtual-viewport"
          style={{ top: headerHeight, height: Math.min(height, scrollHeight) }}
        >
          <div style={{ translate: `0 ${Math.round(shift)}px` }}>{children}</div>
        </div>
      </div>
    </div>
  );
}
