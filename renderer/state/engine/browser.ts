// Under `kaftap web`: the state of the connection to the server, and the uploads, downloads and copying that
// the server asks the browser to do.

import { create } from 'zustand';
import type { BrowserOrder } from '../../../shared/api/browser.ts';
import { pickFiles } from '../../ui/pick-files.ts';

/** `dropped`: the socket has closed or gone silent. `old-token`: the page's token is not this run's. */
export type Link = 'up' | 'dropped' | 'no-token' | 'old-token';

interface BrowserState {
  link: Link;
  /** The name of the file on its way to the server. */
  uploading: string | null;
}

export const useBrowser = create<BrowserState>(() => ({ link: 'up', uploading: null }));

let offered: File | undefined;

/** The next upload takes this file, and shows no picker. */
export function offerFile(file: File): void {
  offered = file;
}

/**
 * The host call that asked for the upload reports its outcome. It waits for a request to `url`, so a
 * cancelled upload sends DELETE.
 */
async function upload(url: string): Promise<void> {
  let sent = false;
  try {
    const file = offered ?? (await pickFiles())[0];
    offered = undefined;
    if (!file) return;
    useBrowser.setState({ uploading: file.name });
    await fetch(`${url}?${new URLSearchParams({ name: file.name })}`, { method: 'PUT', body: file });
    sent = true;
  } finally {
    useBrowser.setState({ uploading: null });
    if (!sent) await fetch(url, { method: 'DELETE' });
  }
}

export async function carryOut(
  order: Exclude<BrowserOrder, { order: 'hello' | 'heartbeat' }>,
): Promise<void> {
  switch (order.order) {
    case 'upload':
      return upload(order.url);
    case 'download':
      return Object.assign(document.createElement('a'), { href: order.url, download: '' }).click();
    case 'copy':
      if (!isSecureContext) throw new Error('Nothing was copied: a browser allows that only on localhost');
      return navigator.clipboard.writeText(order.text);
  }
}
