// Expands the variables that a file's own client expands, and no others.
import { javaTrim, readJavaProperties } from './java-properties.ts';
import { type ConfigEnvironment, Problems, type Setting, valueOfKey } from './settings.ts';

/** DataHub's `${NAME}` and `${NAME:-default}`, and `$NAME` where the value starts with it. */
export function expandDataHubValue(value: string, surroundings: ConfigEnvironment): string {
  if (!value.includes('${') && !value.startsWith('$')) return value;
  return value.replace(
    /\$(?:\{(\w+)(?:(:?)[-=]([^{}]*))?\}|(\w+))/g,
    (whole, braced?: string, colon?: string, fallback?: string, bare?: string) => {
      const found = surroundings.variable(braced ?? bare ?? '');
      return (found === '' && colon ? undefined : found) ?? fallback ?? whole;
    },
  );
}

const PROVIDED = /\$\{([^${}:]+):(?:([^${}:]*):)?([^${}]*)\}/g;

function providerClass(name: string, all: readonly Setting[]): string | undefined {
  const declared = valueOfKey(all, 'config.providers')?.split(',').map(javaTrim).includes(name);
  return declared ? valueOfKey(all, `config.providers.${name}.class`) : undefined;
}

/** Kafka's `${provider:[path:]key}`, for the environment, file and directory providers that the file declares. */
export function expandJavaValue(
  value: string,
  all: readonly Setting[],
  surroundings: ConfigEnvironment,
): string {
  return value.replace(PROVIDED, (whole, name: string, path: string | undefined, key: string) => {
    const provider = providerClass(name, all);
    if (provider?.endsWith('.EnvVarConfigProvider')) return surroundings.variable(key) ?? whole;
    if (provider?.endsWith('.DirectoryConfigProvider') && path && !/[\\/]/.test(key)) {
      const content = surroundings.file(`${path}/${key}`);
      return content ? new TextDecoder().decode(content) : whole;
    }
    const file = provider?.endsWith('.FileConfigProvider') && path && surroundings.file(path);
    return (file && valueOfKey(readJavaProperties(file, new Problems(), 'utf-8'), key)) || whole;
  });
}

/** Whether each variable left in the value is one that a declared config provider expands in the application. */
export function isProvided(value: string, all: readonly Setting[]): boolean {
  return !holdsVariable(
    value.replace(PROVIDED, (whole, name: string) => (providerClass(name, all) ? '' : whole)),
  );
}

/** A placeholder that a shell, a template or a client should have replaced. */
export function holdsVariable(value: string): boolean {
  return /\$\{[\w.:/-]{1,200}\}|\$\([\w ./-]{1,200}\)|\{\{[^{}]{1,200}\}\}|^\$[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(
    value,
  );
}
