import type { Command } from 'commander';
import type { DiffFlags } from './diff.ts';

const HELP = `
Without #CONNECTION, a file stands for its first failed connection, or else its first working one.
Exits 1 if it finds a difference.

Examples:
  kaftap diff good.kaftap bad.kaftap
  kaftap diff run.kaftap#1 run.kaftap#7
  kaftap diff run.kaftap#7                 against the closest working login
  kaftap diff run.kaftap@12 run.kaftap@40  two frames
  kaftap diff run.kaftap@12                a frame as received and as forwarded`;

export function addDiffCommand(program: Command): void {
  program
    .command('diff')
    .description('compare two connections or two frames')
    .argument('<left>', 'FILE, FILE#CONNECTION or FILE@FRAME')
    .argument('[right]', 'the same')
    .option('--whole', 'go on past the first ordinary response')
    .option('--strict', 'ignore nothing, not even nonces and times')
    .option('--versions', 'compare the API ranges that the two brokers offer')
    .option('--json', 'print one JSON object a line')
    .addHelpText('after', HELP)
    .action(async (left: string, right: string | undefined, flags: DiffFlags) =>
      (await import('./diff.ts')).diffFiles(left, right, flags),
    );
}
