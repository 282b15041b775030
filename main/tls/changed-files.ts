// The certificates and keys of a proxy whose options are being changed. A window never gets them back, so it names
// those that are to stay.
import type { TlsFileOption, TlsFiles } from '../../shared/api/tls-files.ts';
import { TLS_FILE_NAMES } from '../../shared/api/tls-files.ts';
import type { OptionsChange } from '../../shared/options/changes.ts';

export function withKeptFiles(chosen: TlsFiles, current: TlsFiles, keep: readonly TlsFileOption[]): TlsFiles {
  const passwords = [...new Set([...(chosen.passwords ?? []), ...(current.passwords ?? [])])];
  const files: TlsFiles = { passwords };
  for (const name of TLS_FILE_NAMES)
    files[name] = chosen[name] ?? (keep.includes(name) ? current[name] : undefined);
  return files;
}

export function changedFiles(before: TlsFiles, after: TlsFiles): OptionsChange['files'] {
  const changes: OptionsChange['files'] = {};
  for (const name of TLS_FILE_NAMES) {
    const [old, current] = [before[name]?.base64, after[name]?.base64];
    if (old === current) continue;
    changes[name] = current === undefined ? 'removed' : old === undefined ? 'chosen' : 'replaced';
  }
  return changes;
}
