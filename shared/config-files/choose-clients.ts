// Which of a file's clients are checked.
import { listed } from '../format.ts';
import { UserError } from '../user-error.ts';
import type { ClientRole } from './file-kind.ts';
import type { FileClient } from './read-clients.ts';

/** The clients of a file that connect and log in alike. The first stands for all. */
export interface DistinctClient {
  client: FileClient;
  sections: string[];
  roles: ClientRole[];
}

function likeness({ target, tls, login, secret, tokenDetails, untried, problems }: FileClient): string {
  return JSON.stringify([
    target,
    { ...tls, uses: undefined },
    login,
    secret,
    tokenDetails,
    untried,
    problems.map(({ rule, line, file }) => [rule, line, file]),
  ]);
}

export function distinctClients(clients: readonly FileClient[]): DistinctClient[] {
  const distinct = new Map<string, DistinctClient>();
  for (const client of clients) {
    const group = distinct.get(likeness(client)) ?? { client, sections: [], roles: [] };
    if (client.registry && !group.client.registry)
      group.client = { ...group.client, registry: client.registry };
    if (client.section) group.sections.push(client.section);
    if (client.role) group.roles.push(client.role);
    distinct.set(likeness(client), group);
  }
  return [...distinct.values()];
}

/** The named client, or all those of a named service, or else all that the application evidently has. */
export function chooseClients(
  file: string,
  clients: readonly FileClient[],
  section: string | undefined,
): FileClient[] {
  const named = clients.filter((client) => section !== undefined && client.section === section);
  if (named.length > 0) return named;
  const used = clients.filter(
    (client) => !client.optional && (section === undefined || client.section?.startsWith(`${section}/`)),
  );
  if (used.length > 0) return used;
  const names = clients.flatMap((client) => client.section ?? []);
  throw new UserError(
    names.length > 0
      ? `${file} has no such client, only ${listed(names, 20)}`
      : `${file} describes only one client`,
    'section',
  );
}
