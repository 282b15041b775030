// The body of a token request, with its stored tokens read and its assertion signed.
import { createPrivateKey, randomUUID, sign } from 'node:crypto';
import type {
  SignedAssertion,
  StoredText,
  TokenRequest,
} from '../../../shared/client-config/token-details.ts';
import { MAX_TOKEN_BYTES } from '../../../shared/limits.ts';
import { parseObject } from '../../../shared/sasl/json-object.ts';
import { readSmallText } from '../../small-file.ts';
import { TokenError } from './source.ts';

export function formEncoded(text: string): string {
  return new URLSearchParams({ '': text }).toString().slice(1);
}

function textOf(stored: StoredText): string {
  return 'text' in stored ? stored.text : readSmallText(stored.path, MAX_TOKEN_BYTES, 'token').trim();
}

function signed(assertion: SignedAssertion): string {
  const { algorithm, passphrase, claims, lifeSeconds, notBeforeSeconds, withId } = assertion;
  const template = assertion.template ? parseObject(textOf({ path: assertion.template })) : {};
  if (!template) throw new TokenError("The assertion's template is not a JSON object");
  const iat = Math.floor(Date.now() / 1000);
  const times = { iat, exp: iat + lifeSeconds, nbf: iat - notBeforeSeconds };
  const content = [
    Object.assign({}, template.header, { alg: algorithm, typ: 'JWT' }),
    Object.assign({}, claims, template.payload, times, withId && { jti: randomUUID() }),
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const pem = textOf(assertion.key);
  let key: ReturnType<typeof createPrivateKey>;
  try {
    key = createPrivateKey({ key: pem, passphrase: passphrase ?? '' });
  } catch {
    throw new TokenError("The assertion's private key is not PEM, or its passphrase is missing or wrong");
  }
  const fitting = key.asymmetricKeyType === 'ec' ? 'ES256' : 'RS256';
  if (algorithm !== fitting)
    throw new TokenError(`The assertion's private key needs sasl.oauthbearer.assertion.algorithm=${fitting}`);
  const signature = sign('sha256', Buffer.from(content), { key, dsaEncoding: 'ieee-p1363' });
  return `${content}.${signature.toString('base64url')}`;
}

/** `secrets` are the values that no message may repeat. */
export function tokenForm(
  request: TokenRequest,
  scope: string | undefined,
): { body: string; secrets: string[] } {
  const secrets: string[] = [];
  const fields = Object.entries(request.form).map(([name, field]) => {
    if (typeof field === 'string') return `${name}=${formEncoded(field)}`;
    const value = 'key' in field ? signed(field) : textOf(field);
    secrets.push(value);
    return `${name}=${formEncoded(value)}`;
  });
  if (scope && request.scope !== 'none')
    fields.push(`scope=${request.scope === 'raw' ? scope : formEncoded(scope)}`);
  return { body: fields.join('&'), secrets };
}
