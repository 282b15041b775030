import { type Command, Option } from 'commander';
import { VERSION_MODES } from '../../shared/options/proxy-options.ts';
import type { CheckFlags } from './check.ts';
import { addConfigFlags } from './config-flags.ts';
import { addLoginFlags } from './login-flags.ts';
import { collect, joinWithCommas } from './proxy-command.ts';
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
    .option('--target <host:port>', 'the broker, or several with commas; may be repeated', joinWithCommas)
    .option('--topic <name>', 'check that a consumer may read it; commits nothing, joins no group')
    .option('--produce', 'also write one marked record to the topic')
    .option('--group <id>', 'check that the group may be described')
    .option('--hold <seconds>', 'stay connected this long, renewing the login when due')
    .option('--timeout <seconds>', 'for each stage (default: 15)')
    .addOption(new Option('--versions <mode>', 'legacy-sasl checks the raw login').choices(VERSION_MODES))
    .option('--route <advertised=reachable>', 'dial a broker at another address; may be repeated', collect)
    .option('--write <file>', 'keep the conversation as a capture')
    .option('--force', 'let --write replace an existing file')
    .option('--json', 'print one JSON object a line')
    .addHelpText('after', EXAMPLES)
    .action(async (flags: CheckFlags) => (await import('./check.ts')).runCheck(flags));
  addConfigFlags(command, 'the target, TLS and login');
  addLoginFlags(command);
  addTlsFlags(command, false);
}
