// Starts the runs that a window asks for: a command, an attach to a JVM, or a wait for programs that the user
// starts.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunRequest, RunStatus } from '../../shared/api/run.ts';
import { maskOutput, secretsIn, secretsInEnvironment, wordsOf } from '../../shared/masking/program-output.ts';
import { UserError } from '../../shared/user-error.ts';
import { parseRecordingLimits } from '../proxy/settings.ts';
import { AGENT_JAR, hasAgent, hookVariables, NO_AGENT } from '../run/hook-environment.ts';
import { installHooks } from '../run/installed-hooks.ts';
import { attachAgent } from '../run/jvm-attach.ts';
import { processState } from '../run/process-state.ts';
import { type CommandLine, programName, refuseMissingProgram, ShellCommand } from '../run/shell-command.ts';
import { userEnvironment } from '../run/user-environment.ts';
import type { Run } from './current-capture.ts';
import { Recording, type RecordingOptions } from './recording.ts';
import { type RunSource, startTargetProxy } from './target-proxy.ts';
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
  private readonly ifSilent: string | undefined;
  private readonly start: () => Promise<ShellCommand>;
  private readonly secrets: Set<string>;
  private command: ShellCommand | undefined;

  constructor({ recording, command, env, ifSilent }: RunSource, typed: CommandLine, changed: () => void) {
    this.ifSilent = ifSilent;
    this.recording = recording;
    this.name = programName(typed.line);
    this.start = () => ShellCommand.start({ ...typed, line: command.join(' ') }, env, changed);
    this.secrets = new Set([...secretsIn(typed.line), ...secretsInEnvironment(env)]);
  }

  status(): RunStatus {
    const { name, command, ifSilent } = this;
    return { kind: 'command', name, running: command?.running ?? false, ending: command?.ending, ifSilent };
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
  void (async () => {
    while (recording.relay && processState(pid) === 'own') await sleep(POLL_MS);
    await recording.stop().catch(() => {});
    changed();
  })();
  return { status: () => ({ kind: 'attach', name, running: !!recording.relay }) };
}

async function startWithTarget(
  { tls, ...typed }: Extract<RunRequest, { kind: 'command' }>,
  target: string,
  options: RecordingOptions,
): Promise<StartedRun> {
  const given = { command: [typed.line], env: await userEnvironment(process.env) };
  await refuseMissingProgram(typed, given.env);
  const proxy = { ...tls?.options, target, listen: 'localhost:0' };
  const source = await startTargetProxy(given, proxy, { ...options, tlsFiles: tls?.files });
  const { recording } = source;
  try {
    const run = new CommandRun(source, typed, options.changed);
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
    const run = new CommandRun({ recording, command: [request.line], env: hooked }, request, options.changed);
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
