import { create } from 'zustand';
import type { TlsFileOption, TlsFiles } from '../../../shared/api/tls-files.ts';
import { toBinaryText } from '../../../shared/bytes.ts';
import { MAX_TLS_FILE_BYTES } from '../../../shared/limits.ts';
import type { ProxyOptions } from '../../../shared/options/proxy-options.ts';
import { UserError } from '../../../shared/user-error.ts';

export type Checks = 'all' | 'chain' | 'none';

interface TlsForm {
  tls: boolean;
  listenTls: boolean;
  checks: Checks;
  /** What the file picker gave: a handle, with no path. Contents are read only to start the proxy. */
  files: Partial<Record<TlsFileOption, File>>;
  passwords: string[];
}

export const useTlsForm = create<TlsForm>(() => ({
  tls: false,
  listenTls: false,
  checks: 'all',
  files: {},
  passwords: [''],
}));

/** The files of the sides that are switched on. */
export function filesInUse({ tls, listenTls, files }: TlsForm): [TlsFileOption, File][] {
  const options: TlsFileOption[] = [];
  if (tls) options.push('ca', 'cert', 'key');
  if (listenTls) options.push('listenCert', 'listenKey', 'listenClientCa');
  return options.flatMap((option) => (files[option] ? [[option, files[option]]] : []));
}

export function tlsOptions(): Partial<ProxyOptions> {
  const { tls, listenTls, checks } = useTlsForm.getState();
  return { tls, listenTls, skipVerify: tls && checks === 'none', skipNameCheck: tls && checks === 'chain' };
}

export async function readTlsFiles(): Promise<TlsFiles> {
  const form = useTlsForm.getState();
  const files: TlsFiles = { passwords: form.passwords.filter((password) => password !== '') };
  for (const [option, file] of filesInUse(form)) {
    // One byte past the limit is enough for the engine to refuse it.
    const bytes = await file
      .slice(0, MAX_TLS_FILE_BYTES + 1)
      .arrayBuffer()
      .catch(() =>
        Promise.reject(new UserError(`${file.name} has changed or is gone: choose it again`, option)),
      );
    files[option] = { name: file.name, base64: btoa(toBinaryText(new Uint8Array(bytes))) };
  }
  return files;
}

export function forgetPasswords(): void {
  useTlsForm.setState({ passwords: [''] });
}
