// `--config`, for `proxy` and `check`. A flag wins over the file.
import { asksForTls } from '../../shared/address-scheme.ts';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import { type ConfigProblem, problemText } from '../../shared/client-config/settings.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import type { ImportedConfig } from '../check/import-config.ts';
import { askSecret } from './ask.ts';
import type { ConfigFlags, TlsFlags } from './flags.ts';
import { printMessage } from './output.ts';
import { readTlsFlags } from './tls.ts';

/** One configuration for each distinct client of the file. `asks` prompts for each variable that is not set. */
export async function readConfigFlags(flags: ConfigFlags, asks: boolean): Promise<ImportedConfig[]> {
  const { config: path, configFormat: format, section, appProfile } = flags;
  if (path === undefined) {
    if (section ?? appProfile ?? flags.jaas)
      throw new UserError('--section, --app-profile and --jaas go with --config');
    return [];
  }
  const { importConfigs, loadConfig, loadJaasFile } = await import('../check/import-config.ts');
  const source = loadConfig(path);
  const choices = {
    format,
    section,
    appProfile,
    jaas: flags.jaas === undefined ? undefined : loadJaasFile(flags.jaas),
  };
  const configs = importConfigs(source, choices);
  const undecided = configs[0]?.problems.find(({ rule }) => rule === 'profile-needed');
  if (undecided) throw new UserError(undecided.message.replace(/\.$/, ''), 'appProfile');
  const values: Record<string, string> = {};
  for (const name of new Set(asks ? configs.flatMap(({ unresolved }) => unresolved) : [])) {
    const value = await askSecret(`${source.name} needs ${name}. Its value (not shown):`);
    if (value === undefined) break;
    if (value) values[name] = value;
  }
  return Object.keys(values).length > 0 ? importConfigs(source, { ...choices, values }) : configs;
}

export function printProblems(name: string, problems: readonly ConfigProblem[]): void {
  for (const problem of problems) printMessage(`${problem.severity}: ${name}: ${problemText(problem)}`);
}

export async function readProxyFlags(
  flags: Partial<ProxyOptions> & TlsFlags & ConfigFlags,
  imported: ImportedConfig | undefined,
): Promise<[ProxyOptions, TlsFiles]> {
  const {
    config: _path,
    configFormat: _format,
    section: _section,
    appProfile: _profile,
    target = imported?.target,
    ...rest
  } = flags;
  // A scheme such as `SSL://` turns TLS on only in a flag. In a client's file, `security.protocol` decides.
  if (asksForTls(flags.target ?? '')) rest.tls = true;
  if (asksForTls(flags.listen ?? '')) rest.listenTls = true;
  if (target !== undefined) return readTlsFlags({ ...imported?.tls, ...rest, target }, imported?.tlsFiles);
  const otherwise = imported
    ? `, as ${imported.name} names no usable one`
    : " or your client's file as --config";
  throw new UserError(`Give the broker as --target HOST:PORT${otherwise}`);
}
