// Asks before a command is run or a JVM attached to, in a native dialog, which a page can neither fake nor answer.
import { type BrowserWindow, dialog } from 'electron';
import type { EngineFiles } from '../../shared/api/engine.ts';
import type { RunHostApi, RunRequest } from '../../shared/api/run.ts';
import { printable } from '../../shared/format.ts';
import { UserError } from '../../shared/user-error.ts';
import { answerOf } from '../outcome.ts';
import { listKafkaJvms } from '../run/jvm-attach.ts';
import { checkedCommandLine } from '../run/shell-command.ts';

/** The user must be able to read all that they allow. */
const MAX_LINE_LENGTH = 2000;

export function desktopRunCalls(window: BrowserWindow, engine: EngineFiles): RunHostApi {
  const agreed = new Set<string>();

  async function agrees(message: string, detail: string, button: string): Promise<boolean> {
    if (agreed.has(detail)) return true;
    const { response } = await dialog.showMessageBox(window, {
      type: 'question',
      message,
      detail,
      buttons: [button, 'Cancel'],
      defaultId: 1,
      cancelId: 1,
      noLink: true,
    });
    if (response === 0) agreed.add(detail);
    return response === 0;
  }

  async function allowed(request: RunRequest): Promise<RunRequest | null> {
    if (request.kind === 'environment') return request;
    if (request.kind === 'attach') {
      const jvm = (await listKafkaJvms()).find(({ pid }) => pid === request.pid);
      if (!jvm) throw new UserError(`Process ${request.pid} is no longer a JVM with a Kafka client`);
      const detail = `Kaftap would load its agent into ${printable(jvm.name)}, process ${jvm.pid}, and read its Kafka traffic.`;
      return (await agrees('Attach to this JVM?', detail, 'Attach')) ? request : null;
    }
    const { line, folder } = checkedCommandLine(request);
    if (line.length > MAX_LINE_LENGTH)
      throw new UserError('The command is too long to confirm. Put it in a script', 'line');
    const target = request.target?.trim();
    const proxied = target ? `\n\nWith a proxy in place of ${printable(target, Infinity)}` : '';
    const detail = `${printable(line, Infinity)}\n\nIn the folder ${printable(folder, Infinity)}${proxied}`;
    return (await agrees('Run this command?', detail, 'Run')) ? { ...request, line, folder } : null;
  }

  return {
    async askAndRun(request, capture) {
      const answer = await answerOf(async () => ({ request: await allowed(request) }));
      return answer.ok ? answer.request && engine.startRun(answer.request, capture) : answer;
    },
    listJvms: () => answerOf(async () => ({ jvms: await listKafkaJvms() })),
    async chooseFolder() {
      const { filePaths } = await dialog.showOpenDialog(window, {
        title: 'Choose the working folder',
        properties: ['openDirectory'],
      });
      return filePaths[0] ?? null;
    },
  };
}
