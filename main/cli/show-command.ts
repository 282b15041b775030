import type { Command } from 'commander';
import type { ShowFlags } from './show.ts';

export function addShowCommand(program: Command): void {
  program
    .command('show')
    .description("print a capture's frames")
    .argument('<file>', 'a capture, a pcap or a pcapng')
    .option('--filter <expression>', 'print only the rows that match')
    .option('--records', 'also print records, and the subscriptions and assignments of groups')
    .option('--json', 'print one JSON object a line')
    .addHelpText(
      'after',
      [
        '\nExamples:',
        '  kaftap show login.kaftap',
        '  kaftap show run.kaftap --filter "error && latency > 100ms"',
        '  kaftap show run.kaftap --filter "topic == orders" --records',
      ].join('\n'),
    )
    .action(async (file: string, flags: ShowFlags) => (await import('./show.ts')).show(file, flags));
}
