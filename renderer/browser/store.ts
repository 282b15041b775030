import { create } from 'zustand';

/** `old-token`: the page's token is not this run's. */
export type Link = 'up' | 'dropped' | 'no-token' | 'old-token';

interface BrowserState {
  link: Link;
  /** The name of the file on its way to the server. */
  uploading: string | null;
}

export const useBrowser = create<BrowserState>(() => ({ link: 'up', uploading: null }));
