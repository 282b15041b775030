import type { Command } from 'commander';
import type { CheckFlags } from './check.ts';
import { addConfigFlags } from './config-flags.ts';
import { addLoginFlags } from './login-flags.ts';
import { optionFor } from './option-flags.ts';
import { addTlsFlags } from './tls-flags.ts';

const EXAMPLES = `
Exits 1 if the check fails. A refused login is tried once.

Examples:
  kaftap check --target localhost:9092
  kaftap check --config client.properties --topic orders
  kaftap check --target localhost:9092 --mechanism SCRAM-SHA-512 --user orders
  kaftap check --target localhost:9092 --oauth-callback ./auth.js:createToken`;

export function addCheckCommand(program: Command): void {
  const command = program
    .command('check')
    .description('try a login with a known-good client, stage by stage')
    .addOption(optionFor('target'))
    .option('--topic <name>', 'check that a consumer may read it; commits nothing, joins no group')
    .option('--produce', 'also write one marked record to the topic')
    .option('--group <id>', 'check that the group may be described')
    .option('--hold <seconds>', 'stay connected this long, renewing the login when due')
    .option('--timeout <seconds>', 'for each stage (default: 15)')
    .addOption(optionFor('versions', 'legacy-sasl checks the raw login'))
    .addOption(optionFor('routes'))
    .option('--write <file>', 'keep the conversation as a capture')
    .option('--force', 'let --write replace an existing file')
    .option('--json', 'print one JSON object a line')
    .addHelpText('after', EXAMPLES)
    .action(async (flags: CheckFlags) => (await import('./check.ts')).runCheck(flags));
  addConfigFlags(command, 'the target, TLS and login');
  addLoginFlags(command);
  addTlsFlags(command, false);
}
