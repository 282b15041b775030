// A flag or a field wins over the imported file. A pass then says nothing of the file's own client.
import type { CheckPlan } from '../../shared/api/check.ts';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import { isMskCallback } from '../../shared/client-config/librdkafka-client.ts';
import { sameRecipient, secretName } from '../../shared/client-config/login.ts';
import type { ImportedConfig } from './import-config.ts';

/** Whether a proxy meets the broker as the file's client does. `files` is undefined where they are not known. */
export function hasTlsOf(
  { tls, tlsFiles }: ImportedConfig,
  proxy: ImportedConfig['tls'],
  files: TlsFiles | undefined,
): boolean {
  if (!tls.tls || !proxy.tls) return !tls.tls && !proxy.tls;
  return (
    files !== undefined &&
    (['skipVerify', 'skipNameCheck'] as const).every((name) => !tls[name] === !proxy[name]) &&
    (['ca', 'cert', 'key'] as const).every((name) => tlsFiles[name]?.base64 === files[name]?.base64) &&
    (tlsFiles.passwords ?? []).every((password) => files.passwords?.includes(password))
  );
}

type Used = Pick<CheckPlan, 'proxy' | 'login' | 'secret' | 'tokenDetails'> & { files: TlsFiles | undefined };

function replacedOfLogin(config: ImportedConfig, { login, secret, tokenDetails }: Used): string | undefined {
  const filed = config.login;
  if (!login) return undefined;
  if (login.mechanism !== filed?.mechanism) return 'login settings';
  if (isMskCallback(filed.token) && login.token?.kind === 'msk') return undefined;
  if (!sameRecipient(login, filed)) return login.token ? 'token source' : 'user name';
  return config.secret && secret !== config.secret
    ? secretName(login, tokenDetails)?.toLowerCase()
    : undefined;
}

export function replacedSettings(config: ImportedConfig, used: Used): string[] {
  return [
    config.target !== undefined && config.target !== used.proxy.target ? 'broker address' : undefined,
    hasTlsOf(config, used.proxy, used.files) ? undefined : 'TLS settings',
    replacedOfLogin(config, used),
  ].filter((name) => name !== undefined);
}
