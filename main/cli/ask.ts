import { createInterface } from 'node:readline';
import { printable } from '../../shared/format.ts';

const MAX_QUESTION_LENGTH = 2000;

/** Resolves to nothing without a terminal, or after Ctrl+C or Ctrl+D. */
async function readAnswer(question: string, echo: boolean): Promise<string | undefined> {
  const { stdin, stderr } = process;
  if (!stdin.isTTY) return undefined;
  const prompt = `${printable(question, MAX_QUESTION_LENGTH)} `;
  const lines = createInterface({ input: stdin, output: echo ? stderr : undefined, prompt, terminal: true });
  if (echo) lines.prompt();
  else stderr.write(prompt);
  const answer = await new Promise<string | undefined>((resolve) => {
    lines.once('line', resolve).once('close', () => resolve(undefined));
  });
  lines.close();
  if (!echo || answer === undefined) stderr.write('\n');
  return answer;
}

export function ask(question: string): Promise<string | undefined> {
  return readAnswer(question, true);
}

export function askSecret(question: string): Promise<string | undefined> {
  return readAnswer(question, false);
}
