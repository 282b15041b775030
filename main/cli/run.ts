import { CommandError, findCommand } from '../run/command.ts';
import { EXIT } from './exit.ts';
import { FindingsOnStderr } from './findings-on-stderr.ts';
import { endAs, runInForeground } from './foreground.ts';
import { type GateFlags, gateLine, judgeGates, requireGates } from './gates.ts';
import { complain, printMessage } from './output.ts';
import type { RunPage } from './run-page.ts';
import { openSource, type SourceFlags } from './run-source.ts';
import type { RegistryFlags } from './schema-flags.ts';
import { printRegistryProblem, takeRegistryFlags } from './schemas.ts';

export interface RunFlags extends SourceFlags, GateFlags, RegistryFlags {
  write?: string;
  force?: boolean;
  web?: boolean;
}

async function run(given: string[], runFlags: RunFlags): Promise<void> {
  const { write, force = false, web, failOn, expect, forbid, ...rest } = runFlags;
  const [registry, flags] = await takeRegistryFlags(rest);
  const gateFlags = { failOn, expect, forbid };
  requireGates(gateFlags);
  // The command is checked first, so that a typo does not let --force replace an existing capture.
  await findCommand(given, process.env);
  let findings: FindingsOnStderr | undefined;
  let page: RunPage | undefined;
  const { recording, command, env, ifSilent } = await openSource(
    { command: given, env: process.env },
    flags,
    {
      relayThread: new URL('./relay-thread.js', import.meta.url),
      write: write === undefined ? undefined : { path: write, replace: force },
      registry,
      findingsOnly: write === undefined && !web && !registry && !expect?.length && !forbid?.length,
      changed: () => {
        findings?.wake();
        page?.changed();
      },
    },
  );
  findings = new FindingsOnStderr(recording);
  try {
    if (web) page = await (await import('./run-page.ts')).serveRun(recording, command[0] ?? '', write);
    const ending = await runInForeground(command, env);
    const diagnosis = await findings.finish();
    printRegistryProblem(recording.capture);
    if (recording.capture.connections.size === 0 && ifSilent) printMessage(ifSilent);
    const gates = judgeGates(recording.capture, diagnosis, gateFlags);
    for (const gate of gates) process.stderr.write(`${gateLine(gate, false)}\n`);
    await page?.linger(ending);
    const succeeded = 'code' in ending && ending.code === 0;
    endAs(succeeded && gates.some(({ passed }) => !passed) ? { code: EXIT.found } : ending);
  } finally {
    await page?.close();
    await recording.close();
  }
}

export async function runCommand(command: string[], flags: RunFlags): Promise<void> {
  try {
    await run(command, flags);
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    complain(error.message);
    process.exitCode = error.exitCode;
  }
}
