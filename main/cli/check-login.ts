import { isMskCallback } from '../../shared/client-config/librdkafka-client.ts';
import {
  isMechanism,
  type Login,
  MECHANISMS,
  secretName,
  type TokenSource,
} from '../../shared/client-config/login.ts';
import { CLIENT_CREDENTIALS, type TokenDetails } from '../../shared/client-config/token-details.ts';
import { UserError } from '../../shared/user-error.ts';
import type { ImportedConfig } from '../check/import-config.ts';
import { actionOf, secretFor, tokenDetailsFor } from '../check/plan.ts';
import { ask, askSecret } from './ask.ts';
import { type LoginFlags, SECRET_VARIABLE } from './login-flags.ts';
import { readSecretFile } from './secret-file.ts';

function flaggedSource(flags: LoginFlags): TokenSource | undefined {
  const { tokenFile, tokenEnv, tokenCommand, oauthCallback, oidcEndpoint, oidcClientId, oidcScope } = flags;
  if ([oidcEndpoint, oidcClientId, oidcScope].some(Boolean) && !(oidcEndpoint && oidcClientId))
    throw new UserError('OIDC needs both --oidc-endpoint and --oidc-client-id');
  const sources: TokenSource[] = [];
  if (tokenFile !== undefined) sources.push({ kind: 'file', path: tokenFile });
  if (tokenEnv !== undefined) sources.push({ kind: 'env', name: tokenEnv });
  if (tokenCommand !== undefined) sources.push({ kind: 'command', command: tokenCommand });
  if (oauthCallback !== undefined) sources.push({ kind: 'callback', reference: oauthCallback });
  if (oidcEndpoint && oidcClientId)
    sources.push({ kind: 'oidc', endpoint: oidcEndpoint, clientId: oidcClientId, scope: oidcScope });
  if (flags.mskIam) sources.push({ kind: 'msk' });
  if (sources.length > 1) throw new UserError('Give one token source, not several');
  return sources[0];
}

function adjusted(source: TokenSource | undefined, flags: LoginFlags): TokenSource | undefined {
  const { python, awsRegion: region, awsProfile: profile, awsRole: role } = flags;
  const meant: TokenSource | undefined = isMskCallback(source) && !python ? { kind: 'msk' } : source;
  if (meant?.kind === 'msk')
    return { kind: 'msk', region, profile: profile ?? meant.profile, role: role ?? meant.role };
  if (region ?? profile ?? role) throw new UserError('The --aws options go with --msk-iam');
  return meant?.kind === 'python' ? { ...meant, interpreter: python } : meant;
}

function loginOf(
  flags: LoginFlags,
  source: TokenSource | undefined,
  config: ImportedConfig | undefined,
): Login | undefined {
  const filed = config?.login;
  const mechanism =
    flags.mechanism?.trim().toUpperCase().replaceAll('_', '-') ?? (source ? 'OAUTHBEARER' : filed?.mechanism);
  const choose = `use ${MECHANISMS.join(', ')}`;
  if (mechanism === undefined) {
    if (flags.user ?? flags.secretFile ?? flags.extension)
      throw new UserError(
        `A login needs its mechanism: ${choose}. A check without credentials lists those enabled`,
        'mechanism',
      );
    return undefined;
  }
  if (!isMechanism(mechanism))
    throw new UserError(`Kaftap cannot log in with "${flags.mechanism}": ${choose}`, 'mechanism');
  if (mechanism !== 'OAUTHBEARER') {
    if (source) throw new UserError(`A token goes with OAUTHBEARER, not ${mechanism}`, 'mechanism');
    return { mechanism, user: flags.user ?? filed?.user };
  }
  const token = adjusted(source ?? filed?.token, flags) ?? (flags.mechanism ? { kind: 'typed' } : undefined);
  return { mechanism, token, extensions: flags.extension?.join() ?? filed?.extensions };
}

async function confirm(action: string, file: string): Promise<void> {
  const would = `For ${file}, Kaftap would ${action}`;
  if (!process.stdin.isTTY) throw new UserError(`${would}. Add --yes to allow that`);
  const answer = (await ask(`${would}. Go on? [y/N]`)) ?? '';
  if (!/^y(es)?$/i.test(answer.trim())) throw new UserError('Nothing was run');
}

function givenSecret({ secretFile }: LoginFlags): string | undefined {
  return secretFile === undefined ? undefined : readSecretFile(secretFile, 'secretFile');
}

/** Without a login, the check only surveys the listener. */
export async function readLoginFlags(
  flags: LoginFlags,
  config: ImportedConfig | undefined,
): Promise<{ login?: Login; secret?: string; tokenDetails?: TokenDetails; untried?: string }> {
  const places = `${SECRET_VARIABLE}, --secret-file or at the prompt`;
  if (flags.password !== undefined)
    throw new UserError(`Others can see an argument. Give the secret in ${places}`, 'password');
  const source = flaggedSource(flags);
  const login = loginOf(flags, source, config);
  if (!login) return { untried: config?.untried };

  let tokenDetails = tokenDetailsFor(login, source ? undefined : config);
  if (flags.oidcCa !== undefined) {
    if (login.token?.kind !== 'oidc') throw new UserError('--oidc-ca goes with a token endpoint');
    const request = tokenDetails?.request ?? CLIENT_CREDENTIALS;
    tokenDetails = { request: { ...request, ca: { path: flags.oidcCa } } };
  }
  const needed = secretName(login, tokenDetails);
  let secret =
    givenSecret(flags) ?? secretFor(login, config) ?? ((needed && process.env[SECRET_VARIABLE]) || undefined);
  const whole = login.mechanism === 'OAUTHBEARER' ? login.token : login.user;
  if (config && !flags.mechanism && (!whole || (needed && !secret && config.untried)))
    return { untried: config.untried ?? 'The file gives no credentials that its client can read' };
  if (!whole) throw new UserError(`${login.mechanism} needs a user name`, 'user');

  const action = !source && !flags.yes && actionOf(login.token, tokenDetails);
  const instead = login.token?.kind === 'msk' && isMskCallback(config?.login?.token);
  if (config && action)
    await confirm(
      `${action}${instead ? ', as its oauth_cb does (--python runs that itself)' : ''}`,
      config.name,
    );
  // The prompt does not repeat the user name, which may be `name:password`.
  if (needed && !secret) secret = await askSecret(`${needed}:`);
  if (!needed || secret) return { login, secret, tokenDetails };
  if (config && !flags.mechanism && !source)
    return { untried: `The file has no ${needed.toLowerCase()}: give it in ${places}` };
  throw new UserError(`The ${needed.toLowerCase()} is missing: give it in ${places}`);
}
