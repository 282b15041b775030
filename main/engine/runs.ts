// Starts the runs that a window asks for: a command, an attach to a JVM, or a wait for programs that the user
// starts.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { clientAddress } from '../../shared/api/client-address.ts';
import type { RunRequest, RunStatus } from '../../shared/api/run.ts';
import { maskOutput, secretsIn, secretsInEnvironment, wordsOf } from '../../shared/masking/program-output.ts';
import { UserError } from '../../shared/user-error.ts';
import { parseRecordingLimits, parseSettings } from '../proxy/settings.ts';
import { AGENT_JAR, hasAgent, hookVariables, NO_AGENT } from '../run/hook-environment.ts';
import { installHooks } from '../run/installed-hooks.ts';
import { attachAgent, isRunning } from '../run/jvm-attach.ts';
import { type CommandLine, programName, refuseMissingProgram, ShellCommand } from '../run/shell-command.ts';
import { occursNowhere, placesOf, replaceTargets } from '../run/target-address.ts';
import { userEnvironment } from '../run/user-environment.ts';
import type { Run } from './current-capture.ts';
import { Recording, type RecordingOptions } from './recording.ts';
import { waitForAgent } from './wait-for-agent.ts';

const POLL_MS = 500;

export interface HookFolders {
  /** As the build made it. */
  built: string;
  /** A private folder that outlasts the app, for a copy of the hooks and for the channel files. */
  installed: string;
}

interface StartedRun {
  recording: Recording;
  run: Run;
}

class CommandRun implements Run {
  private readonly recording: Recording;
  private readonly name: string;
  private readonly start: () => Promise<ShellCommand>;
  private readonly secrets: Set<string>;
  private command: ShellCommand | undefined;

  constructor(recording: Recording, typed: CommandLine, env: NodeJS.ProcessEnv, changed: () => void) {
    this.recording = recording;
    this.name = programName(typed.line);
    this.start = () => ShellCommand.start(typed, env, changed);
    this.secrets = new Set([...secretsIn(typed.line), ...secretsInEnvironment(env)]);
  }

  status(): RunStatus {
    const { name, command } = this;
    return { kind: 'command', name, running: command?.running ?? false, ending: command?.ending };
  }

  async output(): Promise<{ text: string; cut: boolean }> {
    const { text = '', cut = false } = this.command?.output ?? {};
    for (const secret of await this.recording.secretsAmong(wordsOf(text))) this.secrets.add(secret);
    return { text: maskOutput(text, this.secrets), cut };
  }

  async again(): Promise<void> {
    if (!this.recording.relay) throw new UserError('This capture has stopped. Start a new one');
    await this.stop();
    this.command = await this.start();
  }

  async stop(): Promise<void> {
    await this.command?.stop();
    // The logins' secrets can be recognised only while the recording lasts.
    await this.output();
  }
}

async function attach(recording: Recording, pid: number, changed: () => void): Promise<Run> {
  const name = `${await waitForAgent(recording, pid)}, process ${pid}`;
  const alive = (): boolean => {
    try {
      return isRunning(pid);
    } catch {
      // The id has passed to another user's process.
      return false;
    }
  };
  void (async () => {
    while (recording.relay && alive()) await sleep(POLL_MS);
    await recording.stop().catch(() => {});
    changed();
  })();
  return { status: () => ({ kind: 'attach', name, running: !!recording.relay }) };
}

/** For a runtime without a hook: the command gets a proxy's address in place of the broker's. */
async function startWithTarget(
  typed: CommandLine,
  target: string,
  options: RecordingOptions,
): Promise<StartedRun> {
  const proxy = { target, listen: 'localhost:0' };
  const { targets } = parseSettings(proxy);
  const given = { command: [typed.line], env: await userEnvironment(process.env) };
  await refuseMissingProgram(typed, given.env);
  if (placesOf(targets, given).length === 0) throw new UserError(occursNowhere(targets), 'target');
  const recording = await Recording.start(proxy, options);
  try {
    const { setup } = recording.capture;
    if (!setup) throw new Error('A proxy has started without its set-up');
    const { command, env } = replaceTargets(targets, clientAddress(setup), given);
    const run = new CommandRun(recording, { ...typed, line: command.join(' ') }, env, options.changed);
    await run.again();
    return { recording, run };
  } catch (error) {
    await recording.close();
    throw error;
  }
}

export async function startRun(
  request: RunRequest,
  { built, installed }: HookFolders,
  options: RecordingOptions,
): Promise<StartedRun> {
  if (request.kind === 'command' && request.target?.trim())
    return startWithTarget(request, request.target, options);
  installHooks(built, installed);
  // Pasted variables always name the same file. Programs that have them must not stray into a command's capture.
  const channelFile = join(installed, request.kind === 'environment' ? 'channel' : `channel-${randomUUID()}`);
  const recording = await Recording.listenForHooks(
    { channelFile, recording: parseRecordingLimits({}) },
    options,
  );

  async function begin(): Promise<Run> {
    if (request.kind === 'environment') {
      const variables = hookVariables(installed, channelFile, {});
      return { status: () => ({ kind: 'environment', name: '', running: !!recording.relay, variables }) };
    }
    if (request.kind === 'attach') {
      if (!hasAgent(installed)) throw new UserError(NO_AGENT);
      await attachAgent(request.pid, { channelFile, agentJar: join(installed, AGENT_JAR) });
      return attach(recording, request.pid, options.changed);
    }
    const env = await userEnvironment(process.env);
    await refuseMissingProgram(request, env);
    const hooked = { ...env, ...hookVariables(installed, channelFile, env) };
    const run = new CommandRun(recording, request, hooked, options.changed);
    await run.again();
    return run;
  }

  try {
    return { recording, run: await begin() };
  } catch (error) {
    await recording.close();
    throw error;
  }
}
