import type { Command } from 'commander';
import type { ExportFlags } from './export.ts';

export function addExportCommand(program: Command): void {
  program
    .command('export')
    .description('write a capture, or part of it, as a report or for Wireshark')
    .argument('<file>', 'a capture, a pcap or a pcapng')
    .requiredOption('--to <file>', 'where to write; the ending gives the form: .md .html .kaftap .pcapng')
    .option('--filter <expression>', 'take only the frames that match')
    .option('--connection <number>', 'take only this connection')
    .option('--records', 'keep the keys, values and headers of records, which are otherwise left out')
    .option('--keep-users', 'keep user names that no broker confirmed, which are otherwise shortened')
    .option('--anonymize', 'replace names and addresses with stand-ins')
    .option('--force', 'replace the file if it exists')
    .addHelpText(
      'after',
      [
        '\nExamples:',
        '  kaftap export login.pcap --to ticket.md --anonymize',
        '  kaftap export run.kaftap --to login.pcapng --connection 3',
      ].join('\n'),
    )
    .action(async (file: string, flags: ExportFlags) =>
      (await import('./export.ts')).exportFile(file, flags),
    );
}
