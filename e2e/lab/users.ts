export interface User {
  username: string;
  password: string;
}

/** Each has PLAIN and both SCRAM hashes, unless its comment says otherwise. */
export const USERS = {
  /** A super user. */
  alice: { username: 'alice', password: 'alice-lab-secret' },
  /** A second super user. */
  bob: { username: 'bob', password: 'bob-lab-secret' },
  /** Logs in, but has no ACLs. */
  guest: { username: 'guest', password: 'guest-lab-secret' },
  /** A super user who exists for SCRAM-SHA-256 alone. */
  scram256Only: { username: 'carol', password: 'carol-lab-secret' },
} satisfies Record<string, User>;

/** A token for the listeners that take unsecured JWTs. By default it is alice's and lasts an hour. */
export function unsecuredToken(claims: Record<string, unknown> = {}): string {
  const now = Math.floor(Date.now() / 1000);
  const expiry = typeof claims.exp === 'number' ? claims.exp : now + 3600;
  const parts = [{ alg: 'none' }, { sub: 'alice', iat: Math.min(now, expiry - 60), exp: expiry, ...claims }];
  return `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`;
}
