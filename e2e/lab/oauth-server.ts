import {
  type MutableResponse,
  type MutableToken,
  OAuth2Server,
  type TokenRequestIncomingMessage,
} from 'oauth2-mock-server';
import { freePort, LOOPBACK } from './ports.ts';

export interface OAuthClient {
  id: string;
  secret: string;
  lifetimeSeconds: number;
  audience: string;
}

const AUDIENCE = 'kafka';

/** A token's `sub` is its client's id. */
export const OAUTH_CLIENTS = {
  service: { id: 'service', secret: 'service-lab-secret', lifetimeSeconds: 3600, audience: AUDIENCE },
  shortLived: { id: 'short-lived', secret: 'short-lab-secret', lifetimeSeconds: 5, audience: AUDIENCE },
  /** Gets a token, which the brokers refuse. */
  wrongAudience: {
    id: 'stranger',
    secret: 'stranger-lab-secret',
    lifetimeSeconds: 3600,
    audience: 'billing',
  },
} satisfies Record<string, OAuthClient>;

export interface OAuthEndpoints {
  issuer: string;
  tokenEndpoint: string;
  jwksEndpoint: string;
  audience: string;
}

export async function startOAuthServer(): Promise<{ oauth: OAuthEndpoints; server: OAuth2Server }> {
  const port = await freePort();
  const issuer = `http://${LOOPBACK}:${port}`;
  const server = new OAuth2Server();
  await server.issuer.keys.generate('RS256');
  server.issuer.url = issuer;
  server.service.on(
    'beforeTokenSigning',
    ({ payload }: MutableToken, request: TokenRequestIncomingMessage) => {
      const client = authenticate(request);
      if (!client) return;
      Object.assign(payload, {
        sub: client.id,
        aud: client.audience,
        exp: payload.iat + client.lifetimeSeconds,
      });
    },
  );
  server.service.on('beforeResponse', (response: MutableResponse, request: TokenRequestIncomingMessage) => {
    const client = authenticate(request);
    response.statusCode = client ? 200 : 401;
    response.body = client
      ? { ...response.body, expires_in: client.lifetimeSeconds }
      : { error: 'invalid_client', error_description: 'Unknown client or wrong secret' };
  });
  await server.start(port, LOOPBACK);
  return {
    server,
    oauth: { issuer, tokenEndpoint: `${issuer}/token`, jwksEndpoint: `${issuer}/jwks`, audience: AUDIENCE },
  };
}

/** RFC 6749 lets a client send its secret by HTTP Basic or in the form. */
function authenticate({ headers, body }: TokenRequestIncomingMessage): OAuthClient | undefined {
  return Object.values(OAUTH_CLIENTS).find(
    ({ id, secret }) =>
      headers.authorization === `Basic ${btoa(`${id}:${secret}`)}` ||
      (body.client_id === id && 'client_secret' in body && body.client_secret === secret),
  );
}
