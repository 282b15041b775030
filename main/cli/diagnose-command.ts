import type { Command } from 'commander';

export function addDiagnoseCommand(program: Command): void {
  program
    .command('diagnose')
    .description('say why the logins in a capture failed, and what to change')
    .argument('<file>', 'a capture, a pcap or a pcapng')
    .option('--json', 'print one JSON object a line')
    .addHelpText('after', '\nExits 1 if it finds an error.\n\nExample:\n  kaftap diagnose login.kaftap')
    .action(async (file: string, flags: { json?: boolean }) =>
      (await import('./diagnose.ts')).diagnoseFile(file, flags.json ?? false),
    );
}
