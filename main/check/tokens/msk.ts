import type { SourceOf } from '../../../shared/client-config/login.ts';
import type { RoleRequest } from '../../../shared/client-config/token-details.ts';
import { AWS_REGION, awsRegionOf } from '../../../shared/hosted-services.ts';
import { errorReason } from '../../system-error.ts';
import { quoteOutput, type Source, TokenError } from './source.ts';

export function mskSource(
  { region: given, profile, role }: SourceOf<'msk'>,
  hosts: readonly string[],
  request?: RoleRequest,
): Source {
  const region =
    given?.trim().toLowerCase() ||
    hosts.map(awsRegionOf).find(Boolean) ||
    process.env.AWS_REGION ||
    process.env.AWS_DEFAULT_REGION;
  return {
    name: 'the MSK IAM signer',
    async fetch() {
      if (!region)
        throw new TokenError("The broker's name holds no AWS region. Give the region, or set AWS_REGION");
      if (!new RegExp(`^${AWS_REGION}$`).test(region))
        throw new TokenError(`"${quoteOutput(region)}" is not an AWS region, such as eu-west-1`);
      // The SDK's notice about Node's version is for its dependents, not for their users.
      process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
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
