// Format 1 stores a change to an ApiVersions response by its path alone. Only this file knows how that path is
// made: everything else takes a `VersionChange`.
import type { Change } from './frame.ts';

export interface VersionChange extends Change {
  /** The API's name, such as `Produce`. */
  api: string;
  /** The end of the range that moved, or null if the API was taken off the list. */
  field: 'MinVersion' | 'MaxVersion' | null;
}

export function versionChangePath(api: string, field: VersionChange['field']): string {
  return `ApiKeys[${api}]${field ? `.${field}` : ''}`;
}

/** Upgrades the stored changes of an ApiVersions response. */
export function readVersionChanges(stored: readonly Change[] = []): VersionChange[] {
  return stored.flatMap((change) => {
    const [, api, end] = /^ApiKeys\[(.*)\](?:\.(Min|Max)Version)?$/s.exec(change.path) ?? [];
    if (api === undefined) return [];
    return { ...change, api, field: end === undefined ? null : end === 'Min' ? 'MinVersion' : 'MaxVersion' };
  });
}
