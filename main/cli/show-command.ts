import type { Command } from 'commander';
import type { ShowFlags } from './show.ts';

export function addShowCommand(program: Command): void {
  program
    .command('show')
    .description("print a capture's frames")
    .argument('<file>', 'a capture, a pcap or a pcapng')
    .option('--json', 'print one JSON object a line')
    .addHelpText('after', '\nExample:\n  kaftap show login.kaftap')
    .action(async (file: string, flags: ShowFlags) => (await import('./show.ts')).show(file, flags));
}
