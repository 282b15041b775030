// A certificate authority of this user's own, kept so that clients need trust it only once.
import { X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { UserError } from '../../shared/user-error.ts';
import { fileError } from '../system-error.ts';
import { type Identity, loadIdentity, readTlsFile } from './credentials.ts';
import { issueForListener, newAuthority, newKey } from './issue-certificate.ts';
import { type LocalCaFiles, localCaFiles } from './local-ca-files.ts';

const OPTION = 'listenTls';

/** The folder appears whole or not at all, so two proxies that start together share one authority. */
async function create({ folder }: LocalCaFiles): Promise<void> {
  const { cert, key } = await newAuthority();
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const fresh = localCaFiles(await mkdtemp(`${folder}-`));
  try {
    await writeFile(fresh.key, key, { mode: 0o600 });
    await writeFile(fresh.certificate, cert);
    await rename(fresh.folder, folder).catch((error) => existsSync(folder) || Promise.reject(error));
  } finally {
    await rm(fresh.folder, { recursive: true, force: true });
  }
}

async function load(files: LocalCaFiles): Promise<Identity> {
  try {
    const authority = await loadIdentity(readTlsFile(files.certificate), readTlsFile(files.key), []);
    if (new Date(new X509Certificate(authority.cert).validTo) > new Date()) return authority;
    throw new UserError(`${files.certificate} has expired`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${error.message}. Delete ${files.folder} to get a new local CA`, OPTION);
  }
}

/** Creates the authority at first use. What it returns issues certificates, whose key stays in memory. */
export async function openLocalCa(): Promise<(hosts: string[]) => Promise<Identity>> {
  const files = localCaFiles();
  if (!existsSync(files.folder))
    await create(files).catch((error) => Promise.reject(fileError(error, 'create', files.folder, OPTION)));
  const [authority, key] = await Promise.all([load(files), newKey()]);
  const issued = new Map<string, Promise<Identity>>();
  return (hosts) => {
    const names = [...new Set([...hosts, 'localhost', '127.0.0.1', '::1'])];
    const identity = issued.get(names.join()) ?? issueForListener(authority, key, names);
    issued.set(names.join(), identity);
    return identity;
  };
}
