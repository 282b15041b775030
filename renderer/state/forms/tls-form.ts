import { create } from 'zustand';
import type { TlsFile, TlsFileLabels, TlsFileOption, TlsFiles } from '../../../shared/api/tls-files.ts';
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
  /** While a proxy's options are changed: the files that it has, and is to keep. They are not read again. */
  kept: TlsFileLabels;
  /** Files that a set-up names but does not hold. Each must be chosen again, or removed. */
  missing: TlsFileLabels;
  passwords: string[];
}

export const useTlsForm = create<TlsForm>(() => ({
  tls: false,
  listenTls: false,
  checks: 'all',
  files: {},
  kept: {},
  missing: {},
  passwords: [''],
}));

/** The file options of the sides that are switched on. */
function optionsInUse({ tls, listenTls }: TlsForm): TlsFileOption[] {
  const options: TlsFileOption[] = [];
  if (tls) options.push('ca', 'cert', 'key');
  if (listenTls) options.push('listenCert', 'listenKey', 'listenClientCa');
  return options;
}

/** The names of the files in use, wherever they are. */
export function fileLabels(form: TlsForm): TlsFileLabels {
  const labels: TlsFileLabels = {};
  for (const option of optionsInUse(form)) {
    const name = form.files[option]?.name ?? form.kept[option] ?? form.missing[option];
    if (name) labels[option] = name;
  }
  return labels;
}

export function chooseFile(option: TlsFileOption, file: File | undefined): void {
  useTlsForm.setState(({ files, kept, missing }) => ({
    files: { ...files, [option]: file },
    kept: { ...kept, [option]: undefined },
    missing: { ...missing, [option]: undefined },
  }));
}

export function keptFiles(): TlsFileOption[] {
  const form = useTlsForm.getState();
  return optionsInUse(form).filter((option) => form.kept[option]);
}

export function checksOf({ skipVerify, skipNameCheck }: Partial<ProxyOptions>): Checks {
  return skipVerify ? 'none' : skipNameCheck ? 'chain' : 'all';
}

export function tlsOptions(): Pick<ProxyOptions, 'tls' | 'listenTls' | 'skipVerify' | 'skipNameCheck'> {
  const { tls, listenTls, checks } = useTlsForm.getState();
  return { tls, listenTls, skipVerify: tls && checks === 'none', skipNameCheck: tls && checks === 'chain' };
}

export async function readTlsFile(file: File, option?: string): Promise<TlsFile> {
  // One byte past the limit is enough for the engine to refuse it.
  const bytes = await file
    .slice(0, MAX_TLS_FILE_BYTES + 1)
    .arrayBuffer()
    .catch(() =>
      Promise.reject(new UserError(`${file.name} has changed or is gone: choose it again`, option)),
    );
  return { name: file.name, base64: btoa(toBinaryText(new Uint8Array(bytes))) };
}

export async function readTlsFiles(): Promise<TlsFiles> {
  const form = useTlsForm.getState();
  const files: TlsFiles = { passwords: form.passwords.filter((password) => password !== '') };
  for (const option of optionsInUse(form)) {
    const [file, missing] = [form.files[option], form.missing[option]];
    if (!file && missing)
      throw new UserError(`Kaftap keeps no copy of ${missing}: choose it again, or remove it`, option);
    if (!file || form.kept[option]) continue;
    files[option] = await readTlsFile(file, option);
  }
  return files;
}

export function forgetPasswords(): void {
  useTlsForm.setState({ passwords: [''] });
}
