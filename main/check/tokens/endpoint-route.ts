// How a token endpoint is reached: which roots are trusted, and whether an HTTP proxy is used.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Dispatcher } from 'undici';
import type { TokenRequest } from '../../../shared/client-config/token-details.ts';
import { inlinePem, loadRoots, readTlsFile } from '../../tls/credentials.ts';
import { systemRoots } from '../../tls/system-roots.ts';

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
  // The packaged app's runtime ignores this variable, so it is read here.
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  return [
    ...(await systemRoots()),
    ...(extra ? await loadRoots(readTlsFile(extra), []).catch(() => []) : []),
  ];
}

/** Follows `https_proxy`, `http_proxy` and `no_proxy`. The caller destroys it. */
export async function dispatcherFor(url: URL, request: TokenRequest): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('undici');
  const tls = url.protocol === 'https:' ? { ca: await rootsFor(request) } : {};
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
  if (isLoopback && !request.proxiesLoopback) return new Agent({ connect: tls });
  return new EnvHttpProxyAgent({ connect: tls, requestTls: tls, proxyTunnel: false });
}
