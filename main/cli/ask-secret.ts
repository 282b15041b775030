import { createInterface } from 'node:readline';
import { printable } from '../../shared/format.ts';

/** Asks at the terminal, with no echo. Resolves to nothing without a terminal, or after Ctrl+C or Ctrl+D. */
export async function askSecret(question: string): Promise<string | undefined> {
  if (!process.stdin.isTTY) return undefined;
  const lines = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(`${printable(question)} `);
  const answer = await new Promise<string | undefined>((resolve) => {
    lines.once('line', resolve).once('close', () => resolve(undefined));
  });
  lines.close();
  process.stderr.write('\n');
  return answer;
}
