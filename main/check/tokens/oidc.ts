// Asks an OAuth token endpoint (RFC 6749) for a token, with the request that the user's client would send.
import type { Dispatcher } from 'undici';
import { unquoted } from '../../../shared/address.ts';
import type { SourceOf } from '../../../shared/client-config/login.ts';
import { CLIENT_CREDENTIALS, type TokenRequest } from '../../../shared/client-config/token-details.ts';
import { MAX_TOKEN_BYTES } from '../../../shared/limits.ts';
import { MASKED_TEXT } from '../../../shared/masking/mask.ts';
import { parseObject } from '../../../shared/sasl/json-object.ts';
import { errorReason } from '../../system-error.ts';
import { dispatcherFor } from './endpoint-route.ts';
import { quoteOutput, type Source, TokenError } from './source.ts';
import { formEncoded, tokenForm } from './token-form.ts';

/** Without a query or credentials, which may be secrets. */
export function endpointName(endpoint: string): string | undefined {
  const url = URL.canParse(unquoted(endpoint)) ? new URL(unquoted(endpoint)) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.origin + url.pathname : undefined;
}

async function boundedText({ body }: Dispatcher.ResponseData): Promise<string> {
  let text = '';
  for await (const part of body.setEncoding('utf8')) {
    text += part;
    if (text.length > MAX_TOKEN_BYTES) break;
  }
  return text;
}

/** The first of these claims that the token lacks. One that is no JWT lacks them all. */
function missingClaim(token: string, names: readonly string[]): string | undefined {
  const claims = parseObject(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  return names.find((name) => !claims?.[name]);
}

export function oidcSource(
  { endpoint, clientId, scope }: SourceOf<'oidc'>,
  secret: string | undefined,
  request: TokenRequest = CLIENT_CREDENTIALS,
): Source {
  const name = endpointName(endpoint);
  const pair = [clientId, secret ?? ''].map((part) => (request.basic === 'raw' ? part : formEncoded(part)));
  const basic = Buffer.from(pair.join(':')).toString('base64');
  const secrets = [basic, secret ?? ''];
  const words = (text: string): string =>
    quoteOutput(
      secrets
        .filter(Boolean)
        .flatMap((each) => [each, formEncoded(each)])
        .reduce((masked, each) => masked.replaceAll(each, MASKED_TEXT), text),
    );

  /** No redirect is followed: the secret goes to the address that the user agreed to, and no other. */
  async function post(signal: AbortSignal): Promise<[Dispatcher.ResponseData, string]> {
    const url = new URL(unquoted(endpoint));
    const form = tokenForm(request, scope);
    secrets.push(...form.secrets);
    const headers = {
      accept: 'application/json',
      'content-type': 'application/x-www-form-urlencoded',
      'user-agent': 'kaftap',
      ...(request.basic !== 'none' && { authorization: `Basic ${basic}` }),
    };
    let dispatcher: Dispatcher | undefined;
    try {
      dispatcher = await dispatcherFor(url, request);
      const place = { origin: url.origin, path: url.pathname + url.search };
      const response = await dispatcher.request({
        ...place,
        method: 'POST',
        headers,
        body: form.body,
        signal,
      });
      return [response, await boundedText(response)];
    } catch (error) {
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      throw new TokenError(`Cannot reach ${name}: ${words(errorReason(cause))}`);
    } finally {
      await dispatcher?.destroy();
    }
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
      const [response, text] = await post(signal);
      const body = parseObject(text);
      if (response.statusCode >= 300) {
        const said = [body?.error, body?.error_description, body?.errorCode, body?.errorSummary]
          .filter((part) => typeof part === 'string')
          .join(': ');
        const why = response.headers.location ? 'a redirect, which is not followed' : words(said);
        throw new TokenError(
          `${name} answered HTTP ${response.statusCode}${clientId && ` to client ${clientId}`}${why && ` (${why})`}`,
        );
      }
      if (typeof body?.access_token !== 'string')
        throw new TokenError(
          `${name} answered without an access_token. Is it the token endpoint, and not the issuer?`,
        );
      const missing = missingClaim(body.access_token, request.claims ?? []);
      if (missing)
        throw new TokenError(
          `${name} gave a token that is not a JWT with the claim ${missing}, which the file's client refuses`,
        );
      const seconds = Number(body.expires_in);
      return { value: body.access_token, expiresAt: seconds > 0 ? asked + seconds * 1000 : undefined };
    },
  };
}
