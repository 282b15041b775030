// Saved checks. A profile holds no secret, and nothing that a secret might hide in.
import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { parseAddressList } from '../../shared/address.ts';
import { type CheckOptions, checkOptions } from '../../shared/api/check.ts';
import type { TokenSource } from '../../shared/client-config/login.ts';
import { holdsSecretSetting, looksSecret } from '../../shared/secret-text.ts';
import { UserError } from '../../shared/user-error.ts';
import { readOwnFile, writeOwnFile } from '../small-file.ts';
import { publicEndpoint, withPublicExtensions } from './left-out.ts';
import { isVariableName } from './tokens/stored.ts';

const MAX_NAME_LENGTH = 60;

const optionalText = z.optional(z.string());
const profile = z.object({
  name: z.string(),
  options: checkOptions,
  config: z.optional(
    z.object({ path: z.string(), section: optionalText, appProfile: optionalText, jaas: optionalText }),
  ),
});
const stored = z.object({ version: z.literal(1), profiles: z.array(profile) });

export type Profile = z.infer<typeof profile>;

function publicSource(source: TokenSource | undefined): TokenSource | undefined {
  if (source?.kind === 'file' && source.path !== '' && !existsSync(source.path))
    throw new UserError('There is no such file. This may be the token itself, which is never saved', 'path');
  if (
    source?.kind === 'env' &&
    source.name !== '' &&
    !isVariableName(source.name) &&
    !(source.name in process.env)
  )
    throw new UserError(
      'There is no such variable. This may be the token itself, which is never saved',
      'name',
    );
  if (source?.kind === 'command') return { ...source, command: '' };
  return source?.kind === 'oidc' ? { ...source, endpoint: publicEndpoint(source.endpoint) } : source;
}

/** What a profile may keep. `produce` is left out, as the user must ask for each write to a topic. */
function publicOptions({ produce: _, login, ...options }: CheckOptions): CheckOptions {
  parseAddressList(options.proxy.target, 'target');
  const kept = {
    ...options,
    login: login && { ...withPublicExtensions(login), token: publicSource(login.token) },
  };
  if (holdsSecretSetting(login?.user ?? ''))
    throw new UserError('The user name holds a password, which is never saved', 'user');
  if (looksSecret(JSON.stringify(kept)))
    throw new UserError('A field holds a token or key, which is never saved');
  return kept;
}

export class Profiles {
  private readonly path: string;
  private readonly removed = new Map<string, Profile>();

  constructor(path: string) {
    this.path = path;
  }

  all(): Profile[] {
    return readOwnFile(this.path, stored)?.profiles ?? [];
  }

  save({ name: typed, options, config }: Profile): void {
    const name = typed.trim();
    if (name === '' || name.length > MAX_NAME_LENGTH)
      throw new UserError(`A profile needs a name of up to ${MAX_NAME_LENGTH} characters`);
    const saved = { name, options: publicOptions(options), config };
    this.write([saved, ...this.all().filter((other) => other.name !== name)]);
  }

  remove(name: string): void {
    const all = this.all();
    const found = all.find((each) => each.name === name);
    this.write(all.filter((other) => other !== found));
    if (found) this.removed.set(name, found);
  }

  restore(name: string): void {
    const [all, found] = [this.all(), this.removed.get(name)];
    if (!found) throw new UserError(`The profile "${name}" is no longer kept`);
    if (all.some((other) => other.name === name))
      throw new UserError(`Another profile has been saved as "${name}"`);
    this.write([found, ...all]);
    this.removed.delete(name);
  }

  private write(profiles: Profile[]): void {
    writeOwnFile(this.path, { version: 1, profiles });
  }
}
