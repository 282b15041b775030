import { readFile } from 'node:fs/promises';
import tls from 'node:tls';

/** Where Debian, Red Hat and Alpine or macOS keep their roots. */
export const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/cert.pem',
];

/** Node's own roots and the system's, where a company's CA usually is. Node 20 cannot ask for the latter. */
export async function systemRoots(): Promise<string[]> {
  if ('getCACertificates' in tls && typeof tls.getCACertificates === 'function')
    return [...tls.getCACertificates('default'), ...tls.getCACertificates('system')];
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const paths = [...(SSL_CERT_FILE ? [SSL_CERT_FILE] : BUNDLES), NODE_EXTRA_CA_CERTS ?? []].flat();
  const bundles = await Promise.all(paths.map((path) => readFile(path, 'utf8').catch(() => [])));
  return [...tls.rootCertificates, ...bundles.flat()];
}
