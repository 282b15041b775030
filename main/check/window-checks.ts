// Stands between a window and the check, for the desktop and the web front alike. Imported secrets stay here.

import { basename } from 'node:path';
import type { ConfigSummary } from '../../shared/api/check.ts';
import type { CheckHostApi, CheckRequest } from '../../shared/api/check-calls.ts';
import type { Answered, EngineApi, EngineFiles } from '../../shared/api/engine.ts';
import type { NamedCapture } from '../../shared/api/named-capture.ts';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import { isMskCallback } from '../../shared/client-config/librdkafka-client.ts';
import type { Login, TokenSource } from '../../shared/client-config/login.ts';
import { credentialsSent, filesSent } from '../../shared/client-config/token-details.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import { answerOf, orThrow, outcomeOf } from '../outcome.ts';
import type { ConfigSource, ImportChoices, ImportedConfig } from './import-config.ts';
import { refuseLeftOut, withFileValues } from './left-out.ts';
import { actionOf, configNotes, secretFor, tokenDetailsFor } from './plan.ts';
import type { Profile, Profiles } from './profiles.ts';
import { hasTlsOf, replacedSettings } from './replaced.ts';

/** Older imports are forgotten, with their secrets. */
const MAX_KEPT_CONFIGS = 16;
const UPLOAD_NOTE = 'This is the file as it was uploaded. After a change, import it again.';

/** What the desktop or web front does itself, as it needs the user's consent, which a page could fake. */
export interface CheckFront {
  /** The file is an upload, which may name nothing on this machine and is gone after `use`. */
  foreign: boolean;
  /** Null when the user cancels. */
  chooseFile<Value>(use: (path: string) => Promise<Answered<Value>>): Promise<Answered<Value> | null>;
  /** Asks whether Kaftap may do this, and send the token to `target`. It may refuse with a `UserError`. */
  allows(action: string, target: string): Promise<boolean>;
}

/** A file and what the user has said about it. An upload has no paths. */
interface Import {
  source: ConfigSource;
  choices: ImportChoices;
  path?: string;
  jaasPath?: string;
}

interface Kept {
  config: ImportedConfig;
  from: Import;
  /** Counts the imports. All clients of one import are forgotten together. */
  serial: number;
  unchecked: string[];
}

const importer = (): Promise<typeof import('./import-config.ts')> => import('./import-config.ts');

function hasOwnJaas({ keys }: ImportedConfig): boolean {
  const { line, written } = keys['sasl.jaas.config'] ?? {};
  return line !== undefined && written !== 'KafkaClient';
}

function withPythonFolder(login: Login | undefined, from: TokenSource | undefined): Login | undefined {
  if (login?.token?.kind !== 'python') return login;
  return { ...login, token: { ...login.token, folder: from?.kind === 'python' ? from.folder : undefined } };
}

/** A file that the user chose in the window wins over the imported one. */
function mergedFiles(chosen: TlsFiles, imported: TlsFiles = {}): TlsFiles {
  const passwords = [...(chosen.passwords ?? []), ...(imported.passwords ?? [])];
  return { ...imported, ...(chosen.cert && { key: undefined }), ...chosen, passwords };
}

export class WindowChecks {
  private readonly engine: EngineApi & EngineFiles;
  private readonly profiles: Profiles;
  private readonly configs = new Map<number, Kept>();
  /** The TLS files of the last proxy that was started with an imported file. */
  private started: { capture: number | undefined; files: TlsFiles } | undefined;
  private imports = 0;
  private lastId = 0;

  constructor(engine: EngineApi & EngineFiles, profiles: Profiles) {
    this.engine = engine;
    this.profiles = profiles;
  }

  callsFor(front: CheckFront): CheckHostApi {
    const { engine, profiles } = this;
    return {
      chooseConfig: () =>
        front.chooseFile((path) =>
          answerOf(async () => {
            const source = (await importer()).loadConfig(path, front.foreign);
            return {
              configs: await this.import({ source, choices: {}, path: front.foreign ? undefined : path }),
            };
          }),
        ),
      chooseRegistryConfig: () =>
        front.chooseFile((path) =>
          outcomeOf(async () => {
            const { importConfigs, loadConfig, registryAmong } = await importer();
            orThrow(await engine.setRegistry(registryAmong(importConfigs(loadConfig(path, front.foreign)))));
          }),
        ),
      completeConfig: (id, appProfile, values) =>
        answerOf(async () => {
          const { from } = this.kept(id);
          const choices = {
            ...from.choices,
            appProfile: appProfile || undefined,
            values: { ...from.choices.values, ...values },
          };
          return { configs: await this.import({ ...from, choices }) };
        }),
      chooseJaasFile: (id) =>
        front.chooseFile((path) =>
          answerOf(async () => {
            const { from } = this.kept(id);
            const choices = { ...from.choices, jaas: (await importer()).loadJaasFile(path) };
            return {
              configs: await this.import({ ...from, choices, jaasPath: front.foreign ? undefined : path }),
            };
          }),
        ),
      startProxyWith: (id, options, files, capture) =>
        outcomeOf(async () => {
          const merged = mergedFiles(files, this.kept(id).config.tlsFiles);
          orThrow(await engine.startProxy(options, merged, capture));
          await this.noteStarted(merged);
          // A registry that cannot be used must not fail a proxy that runs. Importing it by itself says why.
          const { registry } = this.kept(id).config;
          if (registry) await outcomeOf(async () => orThrow(await engine.setRegistry(registry())));
        }),
      rereadConfig: (id) => answerOf(() => this.reread(id)),
      proxyHasTlsOf: async (id) => {
        const [kept, running] = [this.configs.get(id), await this.runningProxy()];
        return !!kept && !!running && hasTlsOf(kept.config, running.proxy, running.files);
      },
      startCheck: async (request, capture) => {
        const answer = await answerOf(async () => ({ started: await this.start(request, front, capture) }));
        return answer.ok ? (answer.started ? { ok: true } : null) : answer;
      },
      profileNames: () => answerOf(async () => ({ names: profiles.all().map(({ name }) => name) })),
      saveProfile: (name, options, id) =>
        outcomeOf(() => {
          const { from, config } = id === null ? {} : this.kept(id);
          const choices = {
            section: config?.section,
            appProfile: from?.choices.appProfile,
            jaas: from?.jaasPath,
          };
          // Saving looks for the file, which would tell a browser what is on this machine.
          if (front.foreign && options.login?.token?.kind === 'file')
            throw new UserError('In a browser, a profile cannot name a token file', 'path');
          profiles.save({ name, options, config: from?.path ? { path: from.path, ...choices } : undefined });
        }),
      openProfile: (name) =>
        answerOf(async () => {
          const { options, config } = profiles.all().find((each) => each.name === name) ?? {};
          if (!options) throw new UserError(`There is no profile "${name}"`);
          // Whatever the stored file says, a browser gets no file of this machine.
          const imported = config && !front.foreign ? await this.reopen(config) : undefined;
          const login = options.login && withFileValues(options.login, imported?.login);
          const complete = await outcomeOf(() => refuseLeftOut(login));
          return {
            options: { ...options, login },
            config: imported,
            missing: complete.ok ? undefined : complete,
          };
        }),
      removeProfile: (name) => outcomeOf(() => profiles.remove(name)),
      restoreProfile: (name) => outcomeOf(() => profiles.restore(name)),
    };
  }

  private kept(id: number): Kept {
    const kept = this.configs.get(id);
    if (!kept) throw new UserError('The configuration is no longer loaded: import it again');
    return kept;
  }

  private async noteStarted(files: TlsFiles): Promise<void> {
    this.started = { capture: (await this.engine.nextStatus(-1)).capture?.id, files };
  }

  private async runningProxy(): Promise<{ proxy: ProxyOptions; files: TlsFiles | undefined } | undefined> {
    const { capture } = await this.engine.nextStatus(-1);
    if (!capture?.setup) return undefined;
    return {
      proxy: capture.setup.options,
      files:
        this.started?.capture === capture.id && capture.optionChanges === 0 ? this.started.files : undefined,
    };
  }

  private async reread(
    id: number,
  ): Promise<{ configs: ConfigSummary[]; config: ConfigSummary; newSecret: boolean; newTls: boolean }> {
    const { from, config: before } = this.kept(id);
    const { loadConfig, loadJaasFile } = await importer();
    const configs = await this.import({
      ...from,
      source: from.path ? loadConfig(from.path) : from.source,
      choices: from.jaasPath ? { ...from.choices, jaas: loadJaasFile(from.jaasPath) } : from.choices,
    });
    const config =
      configs.find(({ sections }) => sections.some((name) => name === before.section)) ?? configs[0];
    if (!config) throw new UserError(`${before.name} no longer describes a client`, 'config');
    const now = this.kept(config.id).config;
    const newTls = !hasTlsOf(now, before.tls, before.tlsFiles);
    return { configs, config, newSecret: now.secret !== before.secret, newTls };
  }

  private async reopen({
    path,
    section,
    appProfile,
    jaas,
  }: NonNullable<Profile['config']>): Promise<ConfigSummary | undefined> {
    const { loadConfig, loadJaasFile } = await importer();
    const choices = { appProfile, jaas: jaas === undefined ? undefined : loadJaasFile(jaas) };
    const configs = await this.import({ source: loadConfig(path), choices, path, jaasPath: jaas });
    return configs.find(({ sections }) => section && sections.includes(section)) ?? configs[0];
  }

  private async import(from: Import): Promise<ConfigSummary[]> {
    const configs = (await importer()).importConfigs(from.source, { ...from.choices, withOptional: true });
    const serial = ++this.imports;
    for (const [id, kept] of this.configs)
      if (kept.serial <= serial - MAX_KEPT_CONFIGS) this.configs.delete(id);
    return configs.map((config) => {
      const unchecked = configs.flatMap((other) =>
        other === config || other.optional ? [] : (other.section ?? []),
      );
      return this.keep({ config, from, serial, unchecked });
    });
  }

  private keep(kept: Kept): ConfigSummary {
    const { config, from } = kept;
    const id = ++this.lastId;
    this.configs.set(id, kept);
    const { ca, cert, key } = config.tlsFiles;
    const names = Object.entries({ ca, cert, key }).flatMap(([option, file]) =>
      file ? [[option, basename(file.name)]] : [],
    );
    return {
      ...configNotes(config),
      id,
      proxy: { ...config.tls, target: config.target },
      login: withPythonFolder(config.login, undefined),
      hasSecret: !!config.secret,
      sentToEndpoint: credentialsSent(config.tokenDetails?.request),
      optional: config.optional,
      profiles: config.profiles,
      appProfile: from.choices.appProfile,
      unresolved: config.unresolved,
      takesJaasFile: config.format === 'java' && !!(config.login ?? config.untried) && !hasOwnJaas(config),
      tlsFiles: Object.fromEntries(names),
      mskCallback: isMskCallback(config.login?.token),
    };
  }

  private async start(
    { config: id, files, ...request }: CheckRequest,
    front: CheckFront,
    capture: NamedCapture,
  ): Promise<boolean> {
    const { config, unchecked, from } = id === undefined ? {} : this.kept(id);
    const login = withPythonFolder(request.login, config?.login?.token);
    refuseLeftOut(login);
    // An OIDC endpoint needs no consent: like the broker, it is only an address, which a window may name.
    // A file that is read for it does.
    const tokenDetails = tokenDetailsFor(login, config);
    const isAddress = login?.token?.kind === 'oidc' && filesSent(tokenDetails?.request).length === 0;
    const action = !isAddress && actionOf(login?.token, tokenDetails);
    if (action) {
      const joined = request.joinProxy
        ? (await this.engine.nextStatus(-1)).capture?.setup?.targets.join()
        : undefined;
      if (!(await front.allows(action, joined ?? request.proxy.target))) return false;
    }
    const plan = {
      ...request,
      login,
      tokenDetails,
      files: mergedFiles(files, config?.tlsFiles),
      secret: request.secret || (login && secretFor(login, config)),
    };
    const running = config && request.joinProxy ? await this.runningProxy() : undefined;
    const notes = config && {
      ...configNotes(config),
      notes: from?.path ? config.notes : [...config.notes, UPLOAD_NOTE],
      unchecked,
      replaced: replacedSettings(config, { ...plan, ...running }),
    };
    orThrow(await this.engine.runCheck({ ...plan, config: notes }, capture));
    if (config && !request.joinProxy) await this.noteStarted(plan.files);
    return true;
  }
}
