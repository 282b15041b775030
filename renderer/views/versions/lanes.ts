import type { ApiVersionsRow } from '../../../shared/api/traffic.ts';
import { counted } from '../../../shared/format.ts';

const MAX_LANES = 6;

/** One client's use of one API. */
export interface Lane {
  title: string;
  /** Highest first. */
  versions: number[];
  uses: ApiVersionsRow['used'];
}

function laneOf(title: string, uses: Lane['uses']): Lane {
  return { title, versions: [...new Set(uses.map(({ version }) => version))], uses };
}

/** The client with the highest version comes first. Past the limit, the last lane holds all the rest. */
export function lanesOf(used: Lane['uses']): Lane[] {
  const sorted = used.toSorted((one, other) => other.version - one.version);
  const clients = [...new Set(sorted.map(({ client }) => client))];
  const named = clients.length > MAX_LANES ? clients.slice(0, MAX_LANES - 1) : clients;
  const lanes = named.map((name) =>
    laneOf(
      name,
      sorted.filter(({ client }) => client === name),
    ),
  );
  const rest = sorted.filter(({ client }) => !named.includes(client));
  return rest.length > 0
    ? [...lanes, laneOf(counted(clients.length - named.length, 'more client'), rest)]
    : lanes;
}
