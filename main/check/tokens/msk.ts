import type { SourceOf } from '../../../shared/client-config/login.ts';
import type { RoleRequest } from '../../../shared/client-config/token-details.ts';
import { errorReason } from '../../system-error.ts';
import { quoteOutput, type Source, TokenError } from './source.ts';

const REGION = '[a-z]{2,4}(?:-[a-z]+)+-\\d+';

/** As in b-1.orders.abc123.c2.kafka.eu-west-1.amazonaws.com. */
function regionOf(hosts: readonly string[]): string | undefined {
  const named = new RegExp(`\\.(${REGION})\\.(?:amazonaws\\.com(?:\\.cn)?|on\\.aws)\\.?$`);
  return hosts.map((host) => named.exec(host)?.[1]).find(Boolean);
}

export function mskSource(
  { region: given, profile, role }: SourceOf<'msk'>,
  hosts: readonly string[],
  request?: RoleRequest,
): Source {
  const region =
    given?.trim().toLowerCase() ||
    regionOf(hosts) ||
    process.env.AWS_REGION ||
    process.env.AWS_DEFAULT_REGION;
  return {
    name: 'the MSK IAM signer',
    async fetch() {
      if (!region)
        throw new TokenError("The broker's name holds no AWS region. Give the region, or set AWS_REGION");
      if (!new RegExp(`^${REGION}$`).test(region))
        throw new TokenError(`"${quoteOutput(region)}" is not an AWS region, such as eu-west-1`);
      const signer = await import('aws-msk-iam-sasl-signer-js');
      const aws = await import('@aws-sdk/credential-providers');
      const clientConfig = { region: request?.stsRegion ?? region };
      const own = profile
        ? aws.fromIni({ profile, clientConfig })
        : aws.fromNodeProviderChain({ clientConfig });
      const awsCredentialsProvider = role
        ? aws.fromTemporaryCredentials({
            masterCredentials: request?.keys ?? own,
            params: {
              RoleArn: role,
              RoleSessionName: request?.sessionName ?? 'MSKSASLDefaultSession',
              ExternalId: request?.externalId,
            },
            clientConfig,
          })
        : own;
      const signing = signer.generateAuthTokenFromCredentialsProvider({ region, awsCredentialsProvider });
      const { token, expiryTime } = await signing.catch((error: unknown) => {
        throw new TokenError(
          `AWS gave no credentials to sign with: ${quoteOutput(errorReason(error), request?.keys?.secretAccessKey)}`,
        );
      });
      return { value: token, expiresAt: expiryTime };
    },
  };
}
