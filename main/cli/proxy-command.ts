import type { Command } from 'commander';
import { GENERAL_OPTION_NAMES } from '../../shared/options/proxy-options.ts';
import { addConfigFlags } from './config-flags.ts';
import { addOptions, optionFor } from './option-flags.ts';
import type { ProxyFlags } from './proxy.ts';
import { addTlsFlags } from './tls-flags.ts';

export function addProxyCommand(program: Command): void {
  const command = program
    .command('proxy')
    .description('relay clients to a cluster, and explain what fails')
    .addOption(optionFor('target'))
    .addOption(optionFor('listen'))
    .option('--write <file>', 'keep the capture in this file')
    .option('--force', 'let --write replace an existing file')
    .option('--frames', 'print every frame')
    .option('--json', 'print every frame and finding, one JSON object a line')
    .addHelpText(
      'after',
      '\nExample:\n  kaftap proxy --target localhost:9092 --write login.kaftap\n  Then point the client at localhost:19092.',
    )
    .action(async (flags: ProxyFlags) => (await import('./proxy.ts')).runProxy(flags));
  addOptions(command, ...GENERAL_OPTION_NAMES.filter((name) => name !== 'target' && name !== 'listen'));
  addConfigFlags(command, 'the target and TLS settings');
  addTlsFlags(command, true);
}
