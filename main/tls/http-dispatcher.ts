// How an HTTP server is reached: which roots are trusted, and whether an HTTP proxy is used.
import type { Dispatcher } from 'undici';
import { loadRoots, readTlsFile } from './credentials.ts';
import { systemRoots } from './system-roots.ts';

export async function defaultRoots(): Promise<string[]> {
  // The packaged app's runtime ignores this variable, so it is read here.
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  return [
    ...(await systemRoots()),
    ...(extra ? await loadRoots(readTlsFile(extra), []).catch(() => []) : []),
  ];
}

/** Follows `https_proxy`, `http_proxy` and `no_proxy`. The caller destroys it. */
export async function httpDispatcher(
  url: URL,
  roots: () => Promise<string[]>,
  proxiesLoopback = false,
): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('undici');
  const tls = url.protocol === 'https:' ? { ca: await roots() } : {};
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
  if (isLoopback && !proxiesLoopback) return new Agent({ connect: tls });
  return new EnvHttpProxyAgent({ connect: tls, requestTls: tls, proxyTunnel: false });
}
