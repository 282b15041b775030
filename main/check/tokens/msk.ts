import type { SourceOf } from '../../../shared/client-config/login.ts';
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
      if (role && profile)
        throw new TokenError('Give an AWS profile or a role, not both. A profile can name a role itself');
      const signer = await import('aws-msk-iam-sasl-signer-js');
      const signing = role
        ? signer.generateAuthTokenFromRole({ region, awsRoleArn: role })
        : profile
          ? signer.generateAuthTokenFromProfile({ region, awsProfileName: profile })
          : signer.generateAuthToken({ region });
      const { token, expiryTime } = await signing.catch((error: unknown) => {
        throw new TokenError(`AWS gave no credentials to sign with: ${quoteOutput(errorReason(error))}`);
      });
      return { value: token, expiresAt: expiryTime };
    },
  };
}
