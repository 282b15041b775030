import { create } from 'zustand';
import { persist } from 'zustand/middleware';

export const MIN_COLUMN_WIDTH = 28;
export const MAX_COLUMN_WIDTH = 600;

/** In pixels, by column id. A column that the user never sized keeps the width in frames.css. */
export const useColumnWidths = create<{ widths: Record<string, number | undefined> }>()(
  persist(() => ({ widths: {} }), { name: 'frame-columns' }),
);

export function setColumnWidth(id: string, width: number | undefined): void {
  const within =
    width === undefined ? undefined : Math.min(MAX_COLUMN_WIDTH, Math.max(MIN_COLUMN_WIDTH, width));
  useColumnWidths.setState(({ widths }) => ({ widths: { ...widths, [id]: within } }));
}
