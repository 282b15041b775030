import { fileURLToPath } from 'node:url';
import { Recording } from '../engine/recording.ts';
import { parseRecordingLimits } from '../proxy/settings.ts';
import { temporaryChannelFile } from '../run/channel-file.ts';
import { CommandError, findCommand } from '../run/command.ts';
import { hasAgent, hookVariables, NO_AGENT } from '../run/hook-environment.ts';
import { FindingsOnStderr } from './findings-on-stderr.ts';
import { endAs, runInForeground } from './foreground.ts';
import { complain, printMessage } from './output.ts';
import type { RunPage } from './run-page.ts';

export interface RunFlags {
  write?: string;
  force?: boolean;
  maxSize?: string;
  records?: boolean;
  web?: boolean;
}

const HOOKS = fileURLToPath(new URL('./hooks', import.meta.url));

async function runWithHooks(command: string[], flags: RunFlags): Promise<void> {
  // The command is checked first, so that a typo does not let --force replace an existing capture.
  await findCommand(command, process.env);
  const channelFile = temporaryChannelFile();
  let findings: FindingsOnStderr | undefined;
  let page: RunPage | undefined;
  const recording = await Recording.listenForHooks(
    { channelFile, recording: parseRecordingLimits(flags) },
    {
      relayThread: new URL('./relay-thread.js', import.meta.url),
      write: flags.write === undefined ? undefined : { path: flags.write, replace: flags.force ?? false },
      changed: () => {
        findings?.wake();
        page?.changed();
      },
    },
  );
  findings = new FindingsOnStderr(recording);
  try {
    if (flags.web)
      page = await (await import('./run-page.ts')).serveRun(recording, command[0] ?? '', flags.write);
    const env = { ...process.env, ...hookVariables(HOOKS, channelFile, process.env) };
    const ending = await runInForeground(command, env);
    await findings.finish();
    if (recording.capture.connections.size === 0 && !hasAgent(HOOKS)) printMessage(NO_AGENT);
    await page?.linger(ending);
    endAs(ending);
  } finally {
    await page?.close();
    await recording.close();
  }
}

export async function runCommand(command: string[], flags: RunFlags): Promise<void> {
  try {
    await runWithHooks(command, flags);
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    complain(error.message);
    process.exitCode = error.exitCode;
  }
}
