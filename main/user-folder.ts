import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Where Kaftap keeps what outlives a run, whichever front started it. The folder may not exist yet. */
export function userFolder(): string {
  return resolve(process.env.KAFTAP_HOME || join(homedir(), '.kaftap'));
}

export function webFormatsFile(): string {
  return join(userFolder(), 'web-formats.json');
}
