import type { CheckPlan, CheckReport } from '../../shared/api/check.ts';
import type { ProxyOptions, VersionMode } from '../../shared/options/proxy-options.ts';
import { Check } from '../check/check.ts';
import type { ImportedConfig } from '../check/import-config.ts';
import { configNotes } from '../check/plan.ts';
import { replacedSettings } from '../check/replaced.ts';
import {
  actionsFor,
  type ClientResult,
  numberedPath,
  overallVerdict,
  wasRefused,
} from '../check/several-clients.ts';
import { Recording } from '../engine/recording.ts';
import { clientHeadingLines, clientListLines, stageLines, verdictLines } from './check-lines.ts';
import { readLoginFlags } from './check-login.ts';
import { printProblems, readConfigFlags, readProxyFlags } from './config.ts';
import { EXIT, interruption } from './exit.ts';
import type { ConfigFlags, TlsFlags } from './flags.ts';
import type { LoginFlags } from './login-flags.ts';
import { print, whenPipeCloses } from './output.ts';
import { finishFile } from './written-file.ts';

export interface CheckFlags
  extends ConfigFlags,
    LoginFlags,
    TlsFlags,
    Pick<ProxyOptions, 'tls' | 'skipVerify' | 'skipNameCheck'>,
    Pick<CheckPlan, 'topic' | 'group' | 'produce' | 'hold' | 'timeout'> {
  versions?: VersionMode;
  routes?: string[];
  write?: string;
  force?: boolean;
  json?: boolean;
}

async function planOf(flags: CheckFlags, config: ImportedConfig | undefined): Promise<CheckPlan> {
  const { topic, group, produce, hold, timeout, target, versions, routes } = flags;
  const { ca, cert, key, passwordFile, tls, skipVerify, skipNameCheck } = flags;
  const given = Object.entries({
    target,
    versions,
    routes,
    ca,
    cert,
    key,
    passwordFile,
    tls,
    skipVerify,
    skipNameCheck,
  });
  try {
    const proxyFlags = Object.fromEntries(given.filter(([, value]) => value !== undefined));
    const [proxy, files] = await readProxyFlags({ ...proxyFlags, listen: '127.0.0.1:0' }, config);
    const { login, secret, tokenDetails, untried } = await readLoginFlags(flags, config);
    const replaced = config && replacedSettings(config, { proxy, files, login, secret, tokenDetails });
    const notes = config && { ...configNotes(config), untried, replaced };
    return { proxy, files, login, secret, tokenDetails, config: notes, topic, group, produce, hold, timeout };
  } catch (error) {
    // The check cannot start, so no report will list the configuration's problems. They may be the cause.
    if (config) printProblems(config.name, config.problems);
    throw error;
  }
}

/** Prints the stages and findings. */
async function runPlan(
  plan: CheckPlan,
  write: string | undefined,
  flags: CheckFlags,
  interrupted: Promise<unknown>,
  sections?: string[],
): Promise<CheckReport> {
  const { force = false, json = false } = flags;
  let recording: Recording | undefined;
  let printed = 0;
  let printing = Promise.resolve();

  const restart = async (options: ProxyOptions): Promise<Recording> => {
    await recording?.close();
    recording = await Recording.start(options, {
      relayThread: new URL('./relay-thread.js', import.meta.url),
      write: write === undefined ? undefined : { path: write, replace: force || recording !== undefined },
      tlsFiles: plan.files,
      changed: () => {},
    });
    return recording;
  };
  const changed = (): void => {
    const { stages, problems } = check.report;
    const lines = stages.slice(printed).flatMap((stage) => stageLines(stage, problems, json));
    printed = stages.length;
    printing = printing.then(() => print(lines));
  };
  const check = new Check(plan, { restart, changed });
  void interrupted.then(() => check.cancel());
  const running = restart(plan.proxy)
    .then((source) => check.run(source))
    .finally(() => recording?.stop());
  whenPipeCloses(() => {
    check.cancel();
    return running;
  });

  await running;
  await printing;
  await print(verdictLines(check.report, json, sections));
  if (recording) await finishFile(recording);
  await recording?.close();
  return check.report;
}

/** Checks each distinct client in turn. After a refused credential no other is tried, as that can lock an account. */
async function checkSeveral(configs: ImportedConfig[], flags: CheckFlags): Promise<boolean> {
  const { write, json = false } = flags;
  const plans: CheckPlan[] = [];
  for (const config of configs)
    plans.push(await planOf({ ...flags, ...actionsFor(config, configs, flags) }, config));
  let stopped = false;
  const interrupted = interruption().then(() => {
    stopped = true;
  });
  await print(clientListLines(plans, json));
  const results: ClientResult[] = [];
  for (const [index, plan] of plans.entries()) {
    const sections = plan.config?.sections ?? [];
    if (stopped) {
      results.push({ sections });
      continue;
    }
    await print(clientHeadingLines(sections, json));
    const report = await runPlan(plan, write && numberedPath(write, index), flags, interrupted, sections);
    results.push({ sections, report });
    stopped ||= wasRefused(report);
  }
  const verdict = overallVerdict(results);
  await print(verdictLines({ findings: [], verdict }, json));
  return verdict.ok;
}

export async function runCheck(flags: CheckFlags): Promise<void> {
  const configs = await readConfigFlags(flags, true);
  const ok =
    configs.length > 1
      ? await checkSeveral(configs, flags)
      : (await runPlan(await planOf(flags, configs[0]), flags.write, flags, interruption())).verdict?.ok;
  process.exitCode = ok ? EXIT.ok : EXIT.found;
}
