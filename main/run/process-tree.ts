// A command and all that it starts. Outside Windows, the command leads a process group of its own.
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** Time for a consumer to leave its group. */
const GRACE_MS = 5000;
const POLL_MS = 100;

export const HAS_GROUPS = process.platform !== 'win32';

interface Listed {
  pid: number;
  parent: number;
  group: number;
}

function outputOf(file: string, args: string[]): Promise<string | undefined> {
  return new Promise((resolve) =>
    execFile(file, args, { windowsHide: true }, (error, stdout) => resolve(error ? undefined : stdout)),
  );
}

/** Without zombies, which no signal ends. Undefined where there is no `ps`. */
async function livingProcesses(): Promise<Listed[] | undefined> {
  const table = await outputOf('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'stat=']);
  if (table === undefined) return undefined;
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]/gm)].map(([, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
  }));
}

/** Whether the group is there. Signal 0 only asks. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** These groups, and those that their members' descendants have made, as far as anything lives in them. */
async function livingGroups(known: number[]): Promise<number[]> {
  const all = await livingProcesses();
  if (!all) return known.filter((group) => signalGroup(group, 0));
  const members = new Set(all.filter(({ group }) => known.includes(group)));
  for (const { pid } of members) for (const each of all) if (each.parent === pid) members.add(each);
  return [...new Set([...members].map(({ group }) => group))];
}

/** Asks first, and kills what is left after a while. */
export async function endTree(leader: number): Promise<void> {
  if (!HAS_GROUPS) return void (await outputOf('taskkill', ['/pid', `${leader}`, '/t', '/f']));
  let groups = await livingGroups([leader]);
  for (const group of groups) signalGroup(group, 'SIGTERM');
  for (const deadline = Date.now() + GRACE_MS; groups.length > 0 && Date.now() < deadline; ) {
    await sleep(POLL_MS);
    groups = await livingGroups(groups);
  }
  for (const group of groups) signalGroup(group, 'SIGKILL');
}
