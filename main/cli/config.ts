// `--config`, for `proxy` and `check`. A flag wins over the file.
import { asksForTls } from '../../shared/address-scheme.ts';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import { type ConfigProblem, problemText, type SectionName } from '../../shared/client-config/settings.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import type { ImportedConfig } from '../check/import-config.ts';
import type { ConfigFlags, TlsFlags } from './flags.ts';
import { printMessage } from './output.ts';
import { readTlsFlags } from './tls.ts';

export async function readConfigFlags(
  flags: ConfigFlags,
  preferred?: SectionName,
): Promise<ImportedConfig | undefined> {
  if (flags.config === undefined) return undefined;
  const { importConfig } = await import('../check/import-config.ts');
  const config = importConfig(flags.config, {
    format: flags.configFormat,
    section: flags.section ?? preferred,
  });
  if (flags.section && config.section !== flags.section)
    throw new UserError(`${config.name} has no ${flags.section}_config`, 'section');
  return config;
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
