import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { Recording } from '../engine/recording.ts';
import { printProblems, readConfigFlags, readProxyFlags } from './config.ts';
import { interruption } from './exit.ts';
import type { ConfigFlags, TlsFlags } from './flags.ts';
import { LivePrinter } from './live-printer.ts';
import { limitWaitForReader, printMessage, serveDespiteOutput } from './output.ts';
import type { RegistryFlags } from './schema-flags.ts';
import { printRegistryProblem, takeRegistryFlags } from './schemas.ts';
import { printDropped } from './source-warnings.ts';
import { printClientSetup } from './tls.ts';
import { finishFile } from './written-file.ts';

export interface ProxyFlags extends Omit<ProxyOptions, 'target'>, TlsFlags, ConfigFlags, RegistryFlags {
  write?: string;
  force?: boolean;
  frames?: boolean;
  json?: boolean;
  fault?: string[];
}

export function runProxy(flags: ProxyFlags): Promise<void> {
  return serveDespiteOutput(() => relay(flags));
}

async function relay(flags: ProxyFlags): Promise<void> {
  const { write, force = false, frames = false, json = false, fault, ...rest } = flags;
  const [config, ...others] = await readConfigFlags(flags, false);
  if (config && others.length > 0)
    printMessage(`${config.name} has several clients. Taking ${config.section}; --section picks another.`);
  if (config) printProblems(config.name, config.problems);
  // Without a file, nothing would keep the schemas.
  const [registry, proxyFlags] = await takeRegistryFlags(
    rest,
    write === undefined ? undefined : config?.registry?.(),
  );
  const [options, tlsFiles] = await readProxyFlags(proxyFlags, config);
  const interrupted = interruption();
  let printer: LivePrinter | undefined;
  const recording = await Recording.start(options, {
    relayThread: new URL('./relay-thread.js', import.meta.url),
    write: write === undefined ? undefined : { path: write, replace: force },
    tlsFiles,
    registry,
    faults: fault,
    changed: () => printer?.wake(),
  });
  printMessage(`listening on ${recording.capture.setup?.listen}`);
  printClientSetup(recording);
  printer = new LivePrinter(recording, { frames: frames || json, json });
  printer.wake();

  await interrupted;
  limitWaitForReader();
  await recording.stop();
  await printer.finish();
  printDropped(recording);
  printRegistryProblem(recording.capture);
  await finishFile(recording);
  await recording.close();
}
