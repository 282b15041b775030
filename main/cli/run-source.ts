// How `kaftap run` gets at a command's traffic: by hooks, by a proxy for `--target`, or by a proxy from kcat's settings.
import { dirname } from 'node:path';
import { BOOTSTRAP_KEYS } from '../../shared/client-config/librdkafka-proxy.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import { Recording, type RecordingOptions } from '../engine/recording.ts';
import { type RunSource, startTargetProxy } from '../engine/target-proxy.ts';
import { parseRecordingLimits, parseSettings } from '../proxy/settings.ts';
import { temporaryChannelFile } from '../run/channel-file.ts';
import { BUILT_HOOKS, hasAgent, hookVariables, NO_AGENT } from '../run/hook-environment.ts';
import { isKcat, type KcatSettings, readKcat } from '../run/kcat.ts';
import { type Invocation, placesOf } from '../run/target-address.ts';
import { localCaFiles } from '../tls/local-ca-files.ts';
import { flagOf, type TlsFlags } from './flags.ts';
import { printMessage } from './output.ts';

export type SourceFlags = Partial<ProxyOptions> & TlsFlags & { fault?: string[] };

const RECORDING_FLAGS = ['maxSize', 'records'];
/** With any other flag, the user sets up kcat's proxy by hand. */
const KCAT_FLAGS = [...RECORDING_FLAGS, 'target', 'routes', 'versions', 'caps'];
/** A later `-X` overrides a path, but cannot take these back. */
const IRREVOCABLE = /^ssl\.(.*\.pem|keystore\.location)$/;

async function listenForHooks(
  flags: SourceFlags,
  options: RecordingOptions,
): Promise<{ recording: Recording; channelFile: string }> {
  const channelFile = temporaryChannelFile();
  const limits = { ...parseRecordingLimits(flags), largeFetches: !options.findingsOnly };
  return {
    recording: await Recording.listenForHooks({ channelFile, recording: limits }, options),
    channelFile,
  };
}

async function withHooks(
  { command, env }: Invocation,
  flags: SourceFlags,
  options: RecordingOptions,
): Promise<RunSource> {
  const { recording, channelFile } = await listenForHooks(flags, options);
  const ifSilent = hasAgent(BUILT_HOOKS) ? undefined : NO_AGENT;
  return { recording, command, env: { ...env, ...hookVariables(BUILT_HOOKS, channelFile, env) }, ifSilent };
}

async function withTarget(
  given: Invocation,
  { fault, ...flags }: SourceFlags,
  options: RecordingOptions,
): Promise<RunSource> {
  const { readProxyFlags } = await import('./config.ts');
  const [proxy, tlsFiles] = await readProxyFlags({ listen: 'localhost:0', ...flags }, undefined);
  const source = await startTargetProxy(given, proxy, { ...options, tlsFiles, faults: fault });
  if (source.recording.clientSetup?.localCa)
    printMessage(`The client must trust Kaftap's local CA: ${localCaFiles().certificate}`);
  return source;
}

async function withKcat(
  kcat: KcatSettings,
  given: Invocation,
  flags: SourceFlags,
  options: RecordingOptions,
): Promise<RunSource> {
  const { targets } = parseSettings({ ...flags, target: flags.target ?? 'localhost:9092' });
  const brokers = kcat.settings.findLast(([key]) => BOOTSTRAP_KEYS.includes(key))?.[1] ?? '';
  const withPorts = brokers.replace(/[^, ]+/g, (broker) =>
    /:\d+$/.test(broker) ? broker : `${broker}:9092`,
  );
  if (flags.target && placesOf(targets, { command: [withPorts], env: {} }).length === 0)
    throw new UserError(
      "This is not among kcat's brokers. Leave it out, and Kaftap takes them from kcat's settings",
      'target',
    );
  const { recording, channelFile } = await listenForHooks(flags, options);
  const fixed = kcat.inFiles.find((key) => IRREVOCABLE.test(key));
  const changes = await recording.relay?.calls.proxyClient({
    library: 'kcat',
    settings: kcat.settings,
    cwd: process.cwd(),
    certificatePaths: [given.env.SSL_CERT_FILE, given.env.SSL_CERT_DIR].flatMap((path) => path || []),
    options: flags,
    obstacle: fixed && `its \`${fixed}\` is in a file, where Kaftap cannot replace it. Give it with \`-X\``,
  });
  return {
    recording,
    env: given.env,
    command: changes ? kcat.changed(changes, dirname(channelFile)) : given.command,
  };
}

function kcatOf(given: Invocation): KcatSettings | undefined {
  try {
    return isKcat(given.command) ? readKcat(given) : undefined;
  } catch {
    printMessage(
      "warning: kcat's file of settings is missing or is no regular file, so Kaftap cannot use it.",
    );
    return undefined;
  }
}

export function openSource(
  given: Invocation,
  flags: SourceFlags,
  options: RecordingOptions,
): Promise<RunSource> {
  const names = Object.keys(flags);
  const kcat = names.every((name) => KCAT_FLAGS.includes(name)) ? kcatOf(given) : undefined;
  if (kcat) return withKcat(kcat, given, flags, options);
  if (flags.target !== undefined) return withTarget(given, flags, options);
  const stray = names.find((name) => !RECORDING_FLAGS.includes(name));
  if (stray)
    throw new UserError(
      `${flagOf(stray)} is for the proxy of --target. Without that, the client's own settings apply`,
    );
  return withHooks(given, flags, options);
}
