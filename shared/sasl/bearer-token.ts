import { fromBase64, fromUtf8 } from '../bytes.ts';
import type { JsonObject, SaslFacts } from '../capture/sasl-facts.ts';
import { readSignature } from './aws-signature.ts';
import { parsePublicObject } from './json-object.ts';

export type BearerFacts = Omit<SaslFacts, 'mechanism' | 'step'>;

function decode(part: string | undefined): string {
  const bytes = fromBase64(part ?? '');
  return bytes ? fromUtf8(bytes) : '';
}

function subjectOf(claims: JsonObject): string | undefined {
  return [claims.sub, claims.client_id, claims.azp].find((claim) => typeof claim === 'string');
}

function readJwt(token: string): BearerFacts | undefined {
  const [header, payload] = token.split('.', 2);
  const jwtHeader = parsePublicObject(decode(header));
  if (!jwtHeader) return undefined;
  // An encrypted JWT has a readable header only.
  const claims = parsePublicObject(decode(payload));
  return { tokenFormat: 'jwt', jwtHeader, claims, user: claims && subjectOf(claims) };
}

/** An MSK IAM token is the base64url of a SigV4 presigned URL. */
function readPresignedUrl(token: string): BearerFacts | undefined {
  const text = decode(token);
  if (!text.startsWith('https://') || !URL.canParse(text)) return undefined;
  const url = new URL(text);
  const parameters = new Map([...url.searchParams].map(([name, value]) => [name.toLowerCase(), value]));
  if (!parameters.has('x-amz-credential')) return undefined;
  parameters.set('host', url.hostname);
  return { tokenFormat: 'msk-iam', ...readSignature((name) => parameters.get(name)) };
}

/** What a bearer token says about itself. The result holds nothing that could be replayed. */
export function readBearerToken(token: string): BearerFacts {
  const bare = token
    .trim()
    .replace(/^["']|["']$/g, '')
    .replace(/^bearer\s+/i, '');
  return readJwt(bare) ?? readPresignedUrl(bare) ?? { tokenFormat: 'opaque' };
}
