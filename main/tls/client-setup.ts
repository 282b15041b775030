import { readFile } from 'node:fs/promises';
import { clientAddress } from '../../shared/api/client-address.ts';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import { clientSettings } from '../../shared/clients/families.ts';
import type { ClientSetup } from '../../shared/clients/snippets.ts';
import type { ProxySetup } from '../../shared/options/proxy-options.ts';
import { localCaFiles } from './local-ca-files.ts';

/** For a proxy that has started. Null when it has no TLS of its own, and a client needs only the address. */
export async function clientSetup(setup: ProxySetup | null, files: TlsFiles): Promise<ClientSetup | null> {
  if (!setup?.options.tls && !setup?.options.listenTls) return null;
  const tls = setup.options.listenTls ?? false;
  const caFile = tls && !files.listenCert ? localCaFiles().certificate : undefined;
  const demandsCertificate = tls && files.listenClientCa !== undefined;
  return {
    settings: clientSettings({ listen: clientAddress(setup), tls, caFile, demandsCertificate }),
    localCa: caFile ? await readFile(caFile, 'utf8') : null,
  };
}
