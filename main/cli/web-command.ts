import type { Command } from 'commander';
import type { WebFlags } from './web.ts';

const LISTEN_HELP = 'where the browser connects; port 0 picks a free one (default: localhost:19080)';

export function addWebCommand(program: Command): void {
  program
    .command('web')
    .description('serve the window to a browser, for a machine without a desktop')
    .argument('[file]', 'a capture, pcap or pcapng to open')
    .option('--listen <host:port>', LISTEN_HELP)
    .addHelpText(
      'after',
      '\nExample:\n  kaftap web login.kaftap\n  Then open the address that it prints. From elsewhere, first: ssh -L 19080:localhost:19080 HOST',
    )
    .action(async (file: string | undefined, flags: WebFlags) =>
      (await import('./web.ts')).runWeb(file, flags),
    );
}

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('replay recorded logins through the proxy; needs no Kafka')
    .option('--listen <host:port>', `use a browser even on a desktop: ${LISTEN_HELP}`)
    .addHelpText('after', '\nExample:\n  kaftap demo')
    .action(async (flags: WebFlags) => (await import('./web.ts')).runDemo(flags));
}
