// How a broker refuses a wrong password or token, after Kafka's SaslServerAuthenticator and its SASL servers.
import type { SaslStep } from '../capture/sasl-facts.ts';

/** OAUTHBEARER is refused in two steps (RFC 7628): this token, and then an error with the same text. */
export const OAUTH_CHALLENGE = '{"status":"invalid_token"}';
/** Kafka's default `connection.failed.authentication.delay.ms`. */
export const REFUSAL_DELAY_MS = 100;

/** SCRAM's first token only asks for the salt. A wrong password shows in the second. */
export function provesIdentity(step: SaslStep): boolean {
  return step !== 'client-first';
}

export function refusalText(mechanism: string, reauth: boolean): string {
  if (mechanism === 'PLAIN') return 'Authentication failed: Invalid username or password';
  if (mechanism === 'OAUTHBEARER') return OAUTH_CHALLENGE;
  // MSK starts with the id of the request.
  if (mechanism === 'AWS_MSK_IAM') return '[00000000-0000-0000-0000-000000000000]: Access denied';
  const during = reauth ? 're-authentication' : 'authentication';
  return `Authentication failed during ${during} due to invalid credentials with SASL mechanism ${mechanism}`;
}
