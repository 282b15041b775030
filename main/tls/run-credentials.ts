// The certificates for the leg between a proxied client and Kaftap. They are made for one run and kept in memory.
import type { ClientTls } from './client-tls.ts';
import type { Identity } from './credentials.ts';
import { issueForClient, issueForListener, newAuthority, newKey } from './issue-certificate.ts';

export interface RunCredentials {
  /** What the client trusts, and what it shows. */
  ca: string;
  identity: Identity;
  listener: ClientTls;
  /** A listener whose certificate is from another authority. */
  untrusted: ClientTls;
}

export async function newRunCredentials(host: string): Promise<RunCredentials> {
  const [authority, key] = await Promise.all([newAuthority(), newKey()]);
  const own = await issueForListener(authority, key, [host]);
  const clientRoots = [authority.cert];
  let foreign: Promise<Identity> | undefined;
  return {
    ca: authority.cert,
    identity: await issueForClient(authority, key),
    listener: { clientRoots, identityFor: async () => own },
    untrusted: {
      clientRoots,
      identityFor: () => {
        foreign ??= newAuthority().then((other) => issueForListener(other, key, [host]));
        return foreign;
      },
    },
  };
}
