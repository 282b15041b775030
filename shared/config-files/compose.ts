// The services of a Docker Compose file, each with its `env_file` and `environment`.
import { lastOf, type Setting } from '../client-config/settings.ts';
import { interpolate, readEnvFile } from './env-file.ts';
import { type Container, environmentClients } from './environment.ts';
import { configFile, type FileKind, type Reading } from './file-kind.ts';
import { childrenOf, entryAt, readYamlEntries, type YamlEntry } from './yaml-entries.ts';

function fileVariables(path: string, reading: Reading): Setting[] | undefined {
  const bytes = reading.around.beside(path);
  return bytes && readEnvFile(configFile(path, bytes), reading, path);
}

/** Follows bind mounts, written as `host:container` or with `source` and `target`. */
function hostPathOf(service: YamlEntry[]): Container['hostPath'] {
  const mounts = [...childrenOf(service, 'volumes').values()].map((volume) => {
    const [, source, target] = /^(.[^:]*(?::\\[^:]*)?):([^:]+)/.exec(entryAt(volume)?.value ?? '') ?? [];
    return {
      source: source ?? entryAt(volume, 'source')?.value ?? '',
      target: (target ?? entryAt(volume, 'target')?.value ?? '').replace(/\/$/, ''),
    };
  });
  return (path) => {
    const [mount] = mounts
      .filter(({ source, target }) => /^[./]|:/.test(source) && target && `${path}/`.startsWith(`${target}/`))
      .sort((left, right) => right.target.length - left.target.length);
    return mount ? mount.source + path.slice(mount.target.length) : path;
  };
}

function containerOf(name: string, service: YamlEntry[], defined: Setting[], reading: Reading): Container {
  const fromFiles = service.flatMap(({ path, value, line }) => {
    if (path[0] !== 'env_file' || !value || (path.length > 2 && path[2] !== 'path')) return [];
    const variables = fileVariables(interpolate(value, defined, reading), reading);
    if (!variables) reading.problems.unjudged('env_file', { line }, 'the file cannot be read here');
    return variables ?? [];
  });
  const own = [...childrenOf(service, 'environment')].flatMap(([step, [entry]]): Setting[] => {
    if (!entry) return [];
    const [key = '', written] =
      typeof step === 'string' ? [step, entry.value] : (entry.value ?? '').split(/=(.*)/s);
    // A name alone passes on the variable of the shell that runs Compose.
    const value =
      written === undefined
        ? (reading.variable(key) ?? lastOf(defined, key)?.value ?? reading.leaveUnresolved(key))
        : interpolate(written, defined, reading);
    return [{ key, value, line: entry.line }];
  });
  return { name, variables: [...fromFiles, ...own], hostPath: hostPathOf(service) };
}

export const COMPOSE: FileKind = {
  label: 'Docker Compose',
  recognizes: ({ text }) => /^["']?services["']?:/m.test(text) && /\b(environment|env_file)["']?:/.test(text),
  clients({ text }, reading) {
    const defined = fileVariables('.env', reading) ?? [];
    return [...childrenOf(readYamlEntries(text, '1.2', true).flat(), 'services')].flatMap(([name, service]) =>
      environmentClients(containerOf(String(name), service, defined, reading), reading),
    );
  },
};
