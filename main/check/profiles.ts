// Saved checks. A profile holds no secret, and nothing that a secret might hide in.
import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { parseAddressList } from '../../shared/address.ts';
import { type CheckOptions, checkOptions } from '../../shared/api/check.ts';
import type { TokenSource } from '../../shared/api/login.ts';
import { SECTIONS } from '../../shared/client-config/settings.ts';
import { holdsSecretSetting, looksSecret, namesSecret } from '../../shared/masking/mask.ts';
import { UserError } from '../../shared/user-error.ts';
import { writeJsonFile } from '../small-file.ts';
import { errorCode, fileError } from '../system-error.ts';
import { endpointName } from './tokens/oidc.ts';

const MAX_NAME_LENGTH = 60;

const profile = z.object({
  name: z.string(),
  options: checkOptions,
  config: z.optional(z.object({ path: z.string(), section: z.optional(z.enum(SECTIONS)) })),
});
const stored = z.object({ version: z.literal(1), profiles: z.array(profile) });

export type Profile = z.infer<typeof profile>;

function publicSource(source: TokenSource | undefined): TokenSource | undefined {
  if (source?.kind === 'command') return { ...source, command: '' };
  return source?.kind === 'oidc' ? { ...source, endpoint: endpointName(source.endpoint) ?? '' } : source;
}

/** Producing is asked for anew each time. */
function publicOptions({ produce: _, login, ...options }: CheckOptions): CheckOptions {
  parseAddressList(options.proxy.target, 'target');
  const extensions = login?.extensions
    ?.split(',')
    .filter((pair) => !namesSecret(pair.split('=')[0]?.trim() ?? ''));
  const kept = {
    ...options,
    login: login && { ...login, token: publicSource(login.token), extensions: extensions?.join() },
  };
  if (holdsSecretSetting(login?.user ?? ''))
    throw new UserError('The user name holds a password, which is never saved', 'user');
  if (looksSecret(JSON.stringify(kept)))
    throw new UserError('A field holds a token or key, which is never saved');
  return kept;
}

export class Profiles {
  private readonly path: string | undefined;
  private unsaved: Profile[] = [];

  /** Without a path, profiles last until the program ends. */
  constructor(path?: string) {
    this.path = path;
  }

  /** A file that cannot be read is an error, so that saving never replaces it. */
  all(): Profile[] {
    const { path } = this;
    if (!path || !existsSync(path)) return this.unsaved;
    try {
      return stored.parse(JSON.parse(readFileSync(path, 'utf8'))).profiles;
    } catch (error) {
      if (errorCode(error)) throw fileError(error, 'read', path);
      throw new UserError(`${path} is damaged, or from a newer Kaftap. Mend or remove it`);
    }
  }

  save({ name: typed, options, config }: Profile): void {
    const name = typed.trim();
    if (name === '' || name.length > MAX_NAME_LENGTH)
      throw new UserError(`A profile needs a name of up to ${MAX_NAME_LENGTH} characters`);
    const saved = { name, options: publicOptions(options), config };
    this.write([saved, ...this.all().filter((other) => other.name !== name)]);
  }

  remove(name: string): void {
    this.write(this.all().filter((other) => other.name !== name));
  }

  private write(profiles: Profile[]): void {
    if (this.path) writeJsonFile(this.path, { version: 1, profiles });
    else this.unsaved = profiles;
  }
}
