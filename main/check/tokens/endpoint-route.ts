// How a token endpoint is reached: which roots are trusted, and whether an HTTP proxy is used.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Dispatcher } from 'undici';
import type { TokenRequest } from '../../../shared/client-config/token-details.ts';
import { inlinePem, loadRoots, readTlsFile } from '../../tls/credentials.ts';
import { defaultRoots, httpDispatcher } from '../../tls/http-dispatcher.ts';

async function rootsFor({ ca, caPassword }: TokenRequest): Promise<string[]> {
  if (ca && 'path' in ca && statSync(ca.path, { throwIfNoEntry: false })?.isDirectory()) {
    // OpenSSL finds a folder's roots by their hashed names.
    const hashed = readdirSync(ca.path).filter((name) => /^[\da-f]{8}\.\d+$/.test(name));
    return (await Promise.all(hashed.map((name) => loadRoots(readTlsFile(join(ca.path, name)), [])))).flat();
  }
  if (ca) {
    const file = 'path' in ca ? readTlsFile(ca.path) : inlinePem("the token endpoint's CA", ca.text);
    return loadRoots(file, caPassword ? [caPassword] : []);
  }
  return defaultRoots();
}

/** The caller destroys it. */
export function dispatcherFor(url: URL, request: TokenRequest): Promise<Dispatcher> {
  return httpDispatcher(url, () => rootsFor(request), request.proxiesLoopback);
}
