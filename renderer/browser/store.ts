import { create } from 'zustand';

interface BrowserState {
  /** `refused`: Kaftap was started again, and has another token. */
  link: 'up' | 'dropped' | 'refused';
  /** The name of the file on its way to the server. */
  uploading: string | null;
}

export const useBrowser = create<BrowserState>(() => ({ link: 'up', uploading: null }));
