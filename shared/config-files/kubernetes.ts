// The containers of a Kubernetes manifest, each with its literal `env`. Secrets and ConfigMaps are not looked up.
import { lastOf, type Setting } from '../client-config/settings.ts';
import { type Container, environmentClients } from './environment.ts';
import type { FileKind, Reading } from './file-kind.ts';
import { childrenOf, entryAt, readYamlEntries, type YamlEntry } from './yaml-entries.ts';

function containerOf(entries: YamlEntry[], reading: Reading): Container {
  const variables: Setting[] = [];
  const asked = (name: string): string => reading.variable(name) ?? reading.leaveUnresolved(name);
  const imported = entries.find(({ path }) => path[0] === 'envFrom');
  const env = [...childrenOf(entries, 'env').values()];
  const names = env.map((variable) => entryAt(variable, 'name')?.value);
  for (const variable of env) {
    const [name, literal] = [entryAt(variable, 'name'), entryAt(variable, 'value')];
    if (!name?.value) continue;
    // `$(NAME)` sees only earlier variables. Kubernetes leaves any other as it stands.
    const value = variable.some(({ path }) => path[0] === 'valueFrom')
      ? asked(name.value)
      : (literal?.value ?? '').replace(/\$\$|\$\(([\w.-]+)\)/g, (whole, other: string | undefined) =>
          other === undefined ? '$' : (lastOf(variables, other)?.value ?? (imported ? asked(other) : whole)),
        );
    const later = [...(literal?.value ?? '').matchAll(/\$\$|\$\(([\w.-]+)\)/g)].find(
      ([, other]) => other && names.includes(other) && !lastOf(variables, other),
    );
    if (later && !imported && /KAFKA|^CONNECT_/.test(name.value))
      reading.problems.warning(
        'unexpanded-variable',
        literal,
        `Kubernetes expands ${later[0]} only if ${later[1]} comes earlier in env. Move it above ${name.value}.`,
      );
    variables.push({ key: name.value, value, line: (literal ?? name).line });
  }
  if (imported) reading.problems.unjudged('envFrom', imported, 'it may add variables from elsewhere');
  return { name: entryAt(entries, 'name')?.value ?? 'container', variables };
}

export const KUBERNETES: FileKind = {
  label: 'Kubernetes',
  recognizes: ({ text }) => /\bapiVersion["']?:/.test(text) && /\bcontainers["']?:/.test(text),
  clients: ({ text }, reading) =>
    readYamlEntries(text, '1.1', false).flatMap((document) => {
      // Each kind of workload has its pod's containers at another depth.
      const rooted = document.flatMap((entry) => {
        const at = entry.path.indexOf('containers');
        return at < 0
          ? []
          : { ...entry, path: [entry.path.slice(0, at + 2).join(), ...entry.path.slice(at + 2)] };
      });
      return [...childrenOf(rooted).values()].flatMap((entries) =>
        environmentClients(containerOf(entries, reading), reading),
      );
    }),
};
