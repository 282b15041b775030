import type { SaslFacts } from '../capture/sasl-facts.ts';

type SignatureFacts = Pick<
  SaslFacts,
  'host' | 'action' | 'region' | 'signedAt' | 'expiresInSeconds' | 'accessKeyEnding' | 'temporaryCredentials'
>;

/**
 * The public parts of a SigV4 presigned request, whose parameters `read` gives by lower-case name.
 * The signature, the security token and all but the end of the key id stay behind.
 */
export function readSignature(read: (name: string) => string | undefined): SignatureFacts {
  const [keyId, , region] = read('x-amz-credential')?.split('/') ?? [];
  const date = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z$/.exec(read('x-amz-date') ?? '');
  const expires = Number.parseFloat(read('x-amz-expires') ?? '');
  const name = (value: string | undefined): string | undefined => value?.match(/^[\w.:-]{1,255}$/)?.[0];
  return {
    host: name(read('host')),
    action: name(read('action')),
    region: name(region),
    signedAt: date ? `${date.slice(1, 4).join('-')}T${date.slice(4).join(':')}Z` : undefined,
    expiresInSeconds: Number.isFinite(expires) ? expires : undefined,
    accessKeyEnding: keyId?.slice(-4),
    temporaryCredentials: read('x-amz-security-token') !== undefined,
  };
}
