import type { Command } from 'commander';
import type { AttachFlags } from './attach.ts';
import { optionFor } from './option-flags.ts';

export function addAttachCommand(program: Command): void {
  program
    .command('attach')
    .description('watch the Kafka clients of a JVM that is already running')
    .argument('[pid]', 'its process id; without it, the JVMs are listed')
    .option('--write <file>', 'keep the capture in this file')
    .option('--force', 'let --write replace an existing file')
    .option('--frames', 'print every frame')
    .option('--json', 'print every frame and finding, or every JVM, one JSON object a line')
    .addOption(optionFor('maxSize', 'the most that the capture may hold (default: 2GiB)'))
    .addOption(optionFor('records'))
    .addHelpText('after', '\nExamples:\n  kaftap attach\n  kaftap attach 4711 --write billing.kaftap')
    .action(async (pid: string | undefined, flags: AttachFlags) =>
      (await import('./attach.ts')).runAttach(pid, flags),
    );
}
