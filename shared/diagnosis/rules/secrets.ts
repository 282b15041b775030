import type { SaslFacts } from '../../capture/sasl-facts.ts';
import type { ClusterLogins } from './capture-facts.ts';

/** How a password or bearer token compares with the others sent to the cluster. A SCRAM proof does not compare. */
export function compareSecret(
  { secretId, mechanism, user }: SaslFacts,
  connection: number,
  logins: ClusterLogins,
): string | undefined {
  const use = secretId === undefined ? undefined : logins.useOf(secretId);
  if (!use) return undefined;
  if (use.accepted !== undefined && use.accepted !== connection)
    return `same secret as accepted on connection ${use.accepted}`;
  const working = logins.accepted.find(
    ({ facts }) => facts.mechanism === mechanism && facts.user === user && facts.secretId !== undefined,
  );
  const notes = [
    use.first !== connection && `same secret as on connection ${use.first}`,
    working &&
      working.facts.secretId !== secretId &&
      `differs from the one accepted on connection ${working.connection}`,
  ];
  return notes.filter(Boolean).join('; ') || undefined;
}
