import type { Command } from 'commander';
import { optionFor } from './option-flags.ts';
import type { RunFlags } from './run.ts';

export function addRunCommand(program: Command): void {
  program
    .command('run')
    .description("run a command unchanged, and explain its Kafka clients' failures")
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments')
    .option('--write <file>', 'keep the capture in this file')
    .option('--force', 'let --write replace an existing file')
    .addOption(optionFor('maxSize', 'the most that the capture may hold (default: 2GiB)'))
    .addOption(optionFor('records'))
    // Everything from the command on is its own, even without the two dashes.
    .passThroughOptions()
    .addHelpText(
      'after',
      '\nExamples:\n  kaftap run -- java -jar billing.jar\n  kaftap run --write test.kaftap -- npm test',
    )
    .action(async (command: string[], flags: RunFlags) =>
      (await import('./run.ts')).runCommand(command, flags),
    );
}
