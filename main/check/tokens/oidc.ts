// The client-credentials grant of RFC 6749, section 4.4, as Kafka's clients make it (KIP-768).
import { unquoted } from '../../../shared/address.ts';
import type { SourceOf } from '../../../shared/client-config/login.ts';
import { MAX_TOKEN_BYTES } from '../../../shared/limits.ts';
import { parseObject } from '../../../shared/sasl/json-object.ts';
import { errorReason } from '../../system-error.ts';
import { quoteOutput, type Source, TokenError } from './source.ts';

/** Without a query or credentials, which may be secrets. */
export function endpointName(endpoint: string): string | undefined {
  const url = URL.canParse(unquoted(endpoint)) ? new URL(unquoted(endpoint)) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.origin + url.pathname : undefined;
}

async function boundedText(response: Response): Promise<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  for (let part = await reader?.read(); part?.value !== undefined; part = await reader?.read()) {
    text += part.value;
    if (text.length > MAX_TOKEN_BYTES) break;
  }
  await reader?.cancel();
  return text;
}

export function oidcSource(
  { endpoint, clientId, scope }: SourceOf<'oidc'>,
  secret: string | undefined,
): Source {
  const name = endpointName(endpoint);
  const basic = Buffer.from(`${clientId}:${secret}`).toString('base64');
  const words = (text: string): string => quoteOutput(text.replaceAll(basic, ''), secret);

  async function post(signal: AbortSignal): Promise<[Response, string]> {
    const response = await fetch(unquoted(endpoint), {
      method: 'POST',
      headers: { accept: 'application/json', authorization: `Basic ${basic}` },
      body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
      // The secret goes to the address that the user agreed to, and no other.
      redirect: 'manual',
      signal,
    });
    return [response, await boundedText(response)];
  }

  return {
    name: name ?? 'the token endpoint',
    async fetch(signal) {
      if (!name)
        throw new TokenError(
          'The token endpoint is not a URL, such as https://login.example.org/oauth2/token',
        );
      if (/^[^/]*\/\/[^/]*@/.test(endpoint))
        throw new TokenError(
          'The token endpoint takes no name or password: give the client id and secret apart',
        );
      const asked = Date.now();
      const [response, text] = await post(signal).catch((error: unknown) => {
        const cause = error instanceof Error ? (error.cause ?? error) : error;
        throw new TokenError(`Cannot reach ${name}: ${words(errorReason(cause))}`);
      });
      const body = parseObject(text);
      if (!response.ok) {
        const said = [body?.error, body?.error_description]
          .filter((part) => typeof part === 'string')
          .join(': ');
        const why = response.headers.has('location') ? 'a redirect, which is not followed' : words(said);
        throw new TokenError(
          `${name} answered HTTP ${response.status} to client ${clientId}${why && ` (${why})`}`,
        );
      }
      if (typeof body?.access_token !== 'string')
        throw new TokenError(
          `${name} answered without an access_token. Is it the token endpoint, and not the issuer?`,
        );
      const seconds = Number(body.expires_in);
      return { value: body.access_token, expiresAt: seconds > 0 ? asked + seconds * 1000 : undefined };
    },
  };
}
