import { join } from 'node:path';
import { userFolder } from '../user-folder.ts';

export interface LocalCaFiles {
  folder: string;
  certificate: string;
  key: string;
}

export function localCaFiles(folder = join(userFolder(), 'local-ca')): LocalCaFiles {
  return { folder, certificate: join(folder, 'ca.pem'), key: join(folder, 'ca.key') };
}
