// A profile keeps the name of a query parameter or SASL extension whose value may be a secret, and marks the
// value as masked. The user is asked for it, so that a check never runs on half a setting.
import { unquoted } from '../../shared/address.ts';
import type { Login } from '../../shared/client-config/login.ts';
import { MASKED_TEXT } from '../../shared/masking/mask.ts';
import { looksSecret, namesSecret } from '../../shared/secret-text.ts';
import { UserError } from '../../shared/user-error.ts';
import { endpointName } from './tokens/oidc.ts';

/** Parameters that choose a tenant, policy or audience. Gateways take keys under any name, so all others are masked. */
const PUBLIC_PARAMETER =
  /^(p|v|aud|slice|dc|(api)?version|granttype|format|(tenant|realm|audience|resource|scope|policy|client|app|application|org|organi[sz]ation|account|project|env|environment|stage|region|zone|cluster|pool|domain|identitydomain|issuer|provider|service)(id|name)?)$/i;

function maskedPair(pair: string, isPublic: (name: string) => boolean): string {
  const [, name = '', value = ''] = /^([^=]*)=?(.*)$/s.exec(pair) ?? [];
  if (pair.trim() === '' || (isPublic(name.trim()) && !looksSecret(pair))) return pair;
  // With no value, the name may be a key itself, padded as base64 is.
  return /^=*$/.test(value) ? MASKED_TEXT : `${name}=${MASKED_TEXT}`;
}

export function publicEndpoint(endpoint: string): string {
  if (endpoint.trim() === '') return '';
  const name = endpointName(endpoint);
  if (!name)
    throw new UserError(
      'The token endpoint is not a URL, such as https://login.example.org/token',
      'endpoint',
    );
  const pairs = new URL(unquoted(endpoint)).search.slice(1).split('&');
  const query = pairs
    .map((pair) => maskedPair(pair, (key) => PUBLIC_PARAMETER.test(key.replace(/[-_.]/g, ''))))
    .join('&');
  return query ? `${name}?${query}` : name;
}

function publicExtensions(extensions: string): string {
  return extensions
    .split(',')
    .map((pair) => maskedPair(pair, (name) => !namesSecret(name)))
    .join();
}

export function withPublicExtensions(login: Login): Login {
  return { ...login, extensions: login.extensions && publicExtensions(login.extensions) };
}

/** What a profile left out is taken from its imported file, if the rest of the setting is still the same. */
export function withFileValues(saved: Login, filed: Login | undefined): Login {
  const { token, extensions } = saved;
  const endpoint = filed?.token?.kind === 'oidc' ? filed.token.endpoint : '';
  const sameEndpoint =
    token?.kind === 'oidc' && endpointName(endpoint) && publicEndpoint(endpoint) === token.endpoint;
  const sameExtensions = filed?.extensions && publicExtensions(filed.extensions) === extensions;
  return {
    ...saved,
    token: sameEndpoint ? { ...token, endpoint } : token,
    extensions: sameExtensions ? filed.extensions : extensions,
  };
}

/** Asks for the first value that a profile left out and the user has not typed again. */
export function refuseLeftOut(login: Login | undefined): void {
  const endpoint = login?.token?.kind === 'oidc' ? login.token.endpoint : undefined;
  for (const [option, text] of Object.entries({ endpoint, extensions: login?.extensions })) {
    const pair = text?.split(/[?&,]/).find((each) => each.includes(MASKED_TEXT));
    if (!pair) continue;
    const what = pair.includes('=') ? `the value of ${pair.split('=')[0]?.trim()}` : 'a part of this';
    throw new UserError(
      `A profile does not keep ${what}, which may be a secret. Type it in place of ${MASKED_TEXT}`,
      option,
    );
  }
}
