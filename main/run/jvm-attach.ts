// Loads the agent into a JVM that is already running. The JDK's attach API wakes its target with SIGQUIT, which
// ends most other programs and makes an unwilling JVM print its threads, so the target is checked first.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile, readlink, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { printable } from '../../shared/format.ts';
import { UserError } from '../../shared/user-error.ts';
import { errorCode, errorReason } from '../system-error.ts';
import { hasLoadedJvm, type JvmProcess, linuxKafkaJvms, procWords } from './jvm-processes.ts';
import { processState } from './process-state.ts';

const TOOL_TIMEOUT_MS = 30_000;
/** The exit code of hooks/jvm/kaftap/Attach.java on a Java that is no JDK. */
const NO_ATTACH_API = 3;
const MAX_REASON_LENGTH = 300;
const SIGQUIT_BIT = 0b100;
const JAVA_OPTION_VARIABLES = ['JAVA_TOOL_OPTIONS', 'JDK_JAVA_OPTIONS', '_JAVA_OPTIONS'];
const START_UNDER_RUN = 'Start it with `kaftap run` instead';
const NO_JDK = 'Attaching needs a JDK, and none was found. Install one, or set JAVA_HOME';

/** Absolute paths, which the JVM must be able to read. */
export interface AgentFiles {
  agentJar: string;
  channelFile: string;
}

interface ToolResult {
  /** The exit code, or a system error such as ENOENT. Null if the tool was killed. */
  code: number | string | null;
  stdout: string;
}

function runTool(file: string, args: string[]): Promise<ToolResult> {
  // Options that are meant for the user's program, such as a debugger's port, would break the tool.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !JAVA_OPTION_VARIABLES.includes(name)),
  );
  return new Promise((done) =>
    execFile(file, args, { env, timeout: TOOL_TIMEOUT_MS, windowsHide: true }, (error, stdout) =>
      done({ code: error ? (error.code ?? null) : 0, stdout }),
    ),
  );
}

function jdkTools(name: string): string[] {
  const home = process.env.JAVA_HOME;
  return home ? [join(home, 'bin', name), name] : [name];
}

/** This user's JVMs that have a Kafka client. Outside Linux that cannot be told, and all are listed. */
export async function listKafkaJvms(): Promise<JvmProcess[]> {
  if (process.platform === 'linux') return linuxKafkaJvms();
  for (const jps of jdkTools('jps')) {
    const { code, stdout } = await runTool(jps, []);
    if (code !== 0) continue;
    return [...stdout.matchAll(/^(\d+) (\S*)/gm)]
      .map(([, pid, name]) => ({ pid: Number(pid), name: name || 'java' }))
      .filter(({ name }) => name !== 'Jps');
  }
  throw new UserError(NO_JDK);
}

function notAJvm(pid: number): UserError {
  return new UserError(
    `Process ${pid} is not a JVM. To see another kind of client, start it with \`kaftap run\``,
  );
}

function ofAnotherUser(pid: number): UserError {
  return new UserError(`Process ${pid} belongs to another user. Run Kaftap as that user`);
}

function attachDisabled(pid: number, option: string): UserError {
  return new UserError(`JVM ${pid} refuses to be attached to (${option}). ${START_UNDER_RUN}`);
}

async function checkOnLinux(pid: number, sharedFiles: string[]): Promise<void> {
  if ((await stat(`/proc/${pid}`)).uid !== process.geteuid?.()) throw ofAnotherUser(pid);
  if (!(await hasLoadedJvm(pid))) throw notAJvm(pid);
  const status = await readFile(`/proc/${pid}/status`, 'utf8');
  const field = (name: string): string => new RegExp(`^${name}:\\s*(\\S+)`, 'm').exec(status)?.[1] ?? '';
  if (Number(field('Tgid')) !== pid)
    throw new UserError(`${pid} is a thread of JVM ${field('Tgid')}. Attach to that process`);
  if (field('State') === 'T') throw new UserError(`JVM ${pid} is suspended. Resume it, then attach`);

  const variables = (await procWords(pid, 'environ')).filter((variable) =>
    JAVA_OPTION_VARIABLES.some((name) => variable.startsWith(`${name}=`)),
  );
  const options = [...variables, ...(await procWords(pid, 'cmdline'))].join(' ');
  const [refusal] = /-XX:(\+DisableAttachMechanism|-EnableDynamicAgentLoading)/.exec(options) ?? [];
  if (refusal) throw attachDisabled(pid, refusal);
  // Under -Xrs a JVM takes no signals, and listens from its start instead.
  const takesSignal = Number.parseInt(field('SigCgt').slice(-1), 16) & SIGQUIT_BIT;
  if (!takesSignal && !existsSync(`/proc/${pid}/root/tmp/.java_pid${pid}`))
    throw new UserError(`JVM ${pid} is not ready to be attached to. If it has only just started, try again`);

  const sameNetwork = (await readlink(`/proc/${pid}/ns/net`)) === (await readlink('/proc/self/ns/net'));
  if (!sameNetwork || !sharedFiles.every((file) => existsSync(join(`/proc/${pid}/root`, file))))
    throw new UserError(
      `JVM ${pid} cannot reach Kaftap, as it runs in a container or with private folders. Run Kaftap in there`,
    );
}

async function checkElsewhere(pid: number): Promise<void> {
  if (!(await listKafkaJvms()).some((jvm) => jvm.pid === pid)) throw notAJvm(pid);
  // Windows attaches without a signal. Elsewhere, jps may list a dead JVM whose id another program now has.
  if (process.platform === 'win32') return;
  const { stdout } = await runTool('ps', ['-o', 'comm=', '-p', `${pid}`]);
  if (basename(stdout.trim()) !== 'java') throw notAJvm(pid);
}

/** The JVM's own `java` comes first, as it is sure to speak the same attach protocol. */
async function launchersFor(pid: number): Promise<string[]> {
  const own = await readlink(`/proc/${pid}/exe`).catch(() => '');
  return [...(basename(own) === 'java' ? [own] : []), ...jdkTools('java')];
}

/** Refuses what `attachAgent` would, as far as can be told without touching the process. */
export async function checkAttachable(pid: number, { agentJar, channelFile }: AgentFiles): Promise<void> {
  const state = processState(pid);
  if (state === 'gone') throw new UserError(`There is no process ${pid}`);
  if (state === 'foreign') throw ofAnotherUser(pid);
  try {
    await (process.platform === 'linux'
      ? checkOnLinux(pid, [agentJar, dirname(channelFile)])
      : checkElsewhere(pid));
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    throw new UserError(`Cannot inspect process ${pid}: ${errorReason(error)}`);
  }
}

/** Returns once the agent is loaded. It then dials the Kaftap that the channel file names, and detaches when that goes. */
export async function attachAgent(pid: number, files: AgentFiles): Promise<void> {
  await checkAttachable(pid, files);
  const { agentJar, channelFile } = files;
  for (const java of await launchersFor(pid)) {
    const { code, stdout } = await runTool(java, [
      '-cp',
      agentJar,
      'kaftap.Attach',
      `${pid}`,
      agentJar,
      channelFile,
    ]);
    if (code === 0) return;
    if (code === null) throw new UserError(`JVM ${pid} did not answer in ${TOOL_TIMEOUT_MS / 1000} seconds`);
    // Without a reason, this `java` never got as far as trying.
    if (code === NO_ATTACH_API || stdout.trim() === '') continue;
    if (stdout.includes('does not support the attach'))
      throw attachDisabled(pid, '-XX:+DisableAttachMechanism');
    const reason = printable(stdout.trim(), MAX_REASON_LENGTH).replace(/\.$/, '');
    throw new UserError(`Cannot attach to JVM ${pid}: ${reason}. ${START_UNDER_RUN}`);
  }
  throw new UserError(NO_JDK);
}
