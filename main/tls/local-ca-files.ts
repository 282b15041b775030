import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export interface LocalCaFiles {
  folder: string;
  certificate: string;
  key: string;
}

export function localCaFiles(
  folder = resolve(process.env.KAFTAP_HOME || join(homedir(), '.kaftap'), 'local-ca'),
): LocalCaFiles {
  return { folder, certificate: join(folder, 'ca.pem'), key: join(folder, 'ca.key') };
}
