import type { ApiVersionsRow } from '../../../shared/api/traffic.ts';

const LANES_AT_FIRST = 6;

/** One client's use of one API. */
export interface Lane {
  title: string;
  /** Selects the client's frames. */
  filter: string;
  /** Highest first. */
  versions: number[];
  uses: ApiVersionsRow['used'];
}

/** The client with the highest version comes first. */
export function lanesOf(used: Lane['uses']): Lane[] {
  const lanes = new Map<string, Lane>();
  for (const use of used.toSorted((one, other) => other.version - one.version)) {
    const lane = lanes.get(use.filter) ?? { title: use.client, filter: use.filter, versions: [], uses: [] };
    lane.versions.push(use.version);
    lane.uses.push(use);
    lanes.set(use.filter, lane);
  }
  return [...lanes.values()];
}

/**
 * The lanes that show until the user asks for all: one for each set of versions, and then those with the lowest
 * versions, as capped and old clients are the ones to look at.
 */
export function firstLanes(lanes: Lane[]): Lane[] {
  const shown = new Set(new Map(lanes.map((lane) => [lane.versions.join(), lane])).values());
  for (const lane of lanes.toReversed()) if (shown.size < LANES_AT_FIRST) shown.add(lane);
  return lanes.filter((lane) => shown.has(lane));
}
