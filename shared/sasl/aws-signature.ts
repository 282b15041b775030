// AWS's SigV4 signature, which both AWS_MSK_IAM and MSK's OAUTHBEARER tokens carry.

import type { SaslFacts } from '../capture/sasl-facts.ts';
import { formatDuration } from '../format.ts';
import { type FactScrubber, hostField, type TokenField } from './mechanism.ts';

export type SignatureFact =
  'host' | 'action' | 'region' | 'signedAt' | 'expiresInSeconds' | 'accessKeyEnding' | 'temporaryCredentials';
type SignatureFacts = { [Name in SignatureFact]: SaslFacts[Name] };

/**
 * The public parts of a SigV4 presigned request, whose parameters `read` gives by lower-case name.
 * The signature, the security token and all but the end of the key id are not returned.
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

export function signatureFields(facts: SaslFacts): TokenField[] {
  const { expiresInSeconds, accessKeyEnding } = facts;
  return [
    hostField(facts),
    { name: 'Action', value: facts.action, note: 'The IAM action that is signed.' },
    { name: 'Region', value: facts.region, note: "It must be the cluster's." },
    { name: 'Signed at', value: facts.signedAt },
    {
      name: 'Valid for',
      value: expiresInSeconds === undefined ? undefined : formatDuration(expiresInSeconds * 1000),
    },
    {
      name: 'Access key',
      value: accessKeyEnding && `…${accessKeyEnding}`,
      note: 'Only its last four characters are kept.',
    },
    {
      name: 'Temporary credentials',
      value: facts.temporaryCredentials,
      note: 'Whether a session token came with the key.',
    },
  ];
}

export function scrubSignature(facts: SaslFacts, { name }: FactScrubber): SignatureFacts {
  const { host, action, region, signedAt, expiresInSeconds, temporaryCredentials } = facts;
  return {
    host: name('host', host),
    action,
    region,
    signedAt,
    expiresInSeconds,
    accessKeyEnding: undefined,
    temporaryCredentials,
  };
}
