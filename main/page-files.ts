import { readdir, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { CONTENT_POLICY } from '../shared/api/content-policy.ts';

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

export interface PageFile {
  body: Uint8Array<ArrayBuffer>;
  headers: Record<string, string>;
}

/** The built window's files by URL path, so that no front ever builds a file's path from a URL. */
export async function readPageFiles(folder: URL): Promise<Map<string, PageFile>> {
  const files = new Map<string, PageFile>();
  for (const name of await readdir(folder)) {
    const type = CONTENT_TYPES[extname(name)];
    if (!type) continue;
    files.set(`/${name}`, {
      body: new Uint8Array(await readFile(new URL(name, folder))),
      headers: {
        'content-type': type,
        'content-security-policy': CONTENT_POLICY,
        'x-content-type-options': 'nosniff',
      },
    });
  }
  return files;
}
