import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { jsonLine } from '../../shared/describe/json.ts';
import { printable } from '../../shared/format.ts';
import { UserError } from '../../shared/user-error.ts';
import { Recording } from '../engine/recording.ts';
import { waitForAgent } from '../engine/wait-for-agent.ts';
import { parseRecordingLimits } from '../proxy/settings.ts';
import { temporaryChannelFile } from '../run/channel-file.ts';
import { AGENT_JAR, BUILT_HOOKS, hasAgent, NO_AGENT } from '../run/hook-environment.ts';
import { attachAgent, checkAttachable, listKafkaJvms } from '../run/jvm-attach.ts';
import { processState } from '../run/process-state.ts';
import { interruption } from './exit.ts';
import { LivePrinter } from './live-printer.ts';
import { limitWaitForReader, print, printMessage, serveDespiteOutput } from './output.ts';
import type { RunFlags } from './run.ts';
import type { RegistryFlags } from './schema-flags.ts';
import { printRegistryProblem, takeRegistryFlags } from './schemas.ts';
import { printDropped } from './source-warnings.ts';
import { finishFile } from './written-file.ts';

export interface AttachFlags
  extends RegistryFlags,
    Pick<RunFlags, 'write' | 'force' | 'maxSize' | 'records'> {
  frames?: boolean;
  json?: boolean;
}

const POLL_MS = 100;

export async function runAttach(pid: string | undefined, flags: AttachFlags): Promise<void> {
  if (pid === undefined) return listJvms(flags);
  if (!/^\d{1,9}$/.test(pid))
    throw new UserError('The process id must be a number. `kaftap attach` lists them');
  if (!hasAgent(BUILT_HOOKS)) throw new UserError(NO_AGENT);
  return serveDespiteOutput(() => watch(Number(pid), flags));
}

async function listJvms({ json, write }: AttachFlags): Promise<void> {
  if (write !== undefined) throw new UserError('Give the process id to record. `kaftap attach` lists them');
  const jvms = await listKafkaJvms();
  await print(
    jvms.map((jvm) => (json ? jsonLine({ type: 'jvm', ...jvm }) : `${jvm.pid}\t${printable(jvm.name)}`)),
  );
  printMessage(
    jvms.length === 0
      ? 'No JVM of yours has loaded a Kafka client. To start one under Kaftap: kaftap run -- COMMAND'
      : 'To watch one: kaftap attach PID',
  );
}

async function watch(pid: number, flags: AttachFlags): Promise<void> {
  const { write, force = false, frames = false, json = false } = flags;
  const files = { channelFile: temporaryChannelFile(), agentJar: join(BUILT_HOOKS, AGENT_JAR) };
  // The process id is checked first, so that a typo does not let --force replace an existing capture.
  await checkAttachable(pid, files);
  const [registry] = await takeRegistryFlags(flags);
  let printer: LivePrinter | undefined;
  const recording = await Recording.listenForHooks(
    { channelFile: files.channelFile, recording: parseRecordingLimits(flags) },
    {
      relayThread: new URL('./relay-thread.js', import.meta.url),
      write: write === undefined ? undefined : { path: write, replace: force },
      registry,
      changed: () => printer?.wake(),
    },
  );
  try {
    const interrupted = interruption();
    await attachAgent(pid, files);
    printMessage(
      `attached to ${printable(await waitForAgent(recording, pid))}, process ${pid}. Ctrl+C detaches.`,
    );
    printer = new LivePrinter(recording, { frames: frames || json, json });
    printer.wake();

    if (!(await Promise.race([interrupted, ending(pid)]))) printMessage(`process ${pid} has ended`);
    limitWaitForReader();
    await recording.stop();
    await printer.finish();
    printDropped(recording);
    printRegistryProblem(recording.capture);
    await finishFile(recording);
  } finally {
    await recording.close();
  }
}

async function ending(pid: number): Promise<void> {
  while (processState(pid) === 'own') await sleep(POLL_MS, undefined, { ref: false });
}
