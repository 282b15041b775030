import { type Command, Option } from 'commander';
import { MECHANISMS } from '../../shared/api/login.ts';
import { VERSION_MODES } from '../../shared/api/proxy-options.ts';
import type { CheckFlags } from './check.ts';
import { addConfigFlags } from './config-flags.ts';
import { collect } from './proxy-command.ts';
import { addTlsFlags } from './tls-flags.ts';

export const SECRET_VARIABLE = 'KAFTAP_SECRET';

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
    .option('--target <host:port>', 'the broker, or several with commas')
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
  command
    .optionsGroup("Your client's own configuration:")
    .option('--yes', 'run the callback, or call the endpoint, that the file names')
    .option('--python <path>', "the interpreter for the file's oauth_cb (default: python3)")
    .optionsGroup('Login:')
    .option('--mechanism <name>', MECHANISMS.join(', '))
    .option('--user <name>', 'for PLAIN and SCRAM')
    .option(
      '--secret-file <file>',
      `the password or client secret (default: $${SECRET_VARIABLE}, or a prompt)`,
    )
    // Known only to be refused without an echo.
    .addOption(new Option('--password [secret]').hideHelp())
    .optionsGroup('Token source (each implies OAUTHBEARER):')
    .option('--token-file <file>', 'read the token from a file')
    .option('--token-env <name>', 'read it from an environment variable')
    .option('--token-command <command>', 'run a shell command that prints it')
    .option('--oauth-callback <module:export>', 'call a JavaScript function')
    .option('--oidc-endpoint <url>', 'ask an OIDC token endpoint, with client credentials')
    .option('--oidc-client-id <id>', 'the client for --oidc-endpoint')
    .option('--oidc-scope <scope>', 'the scope for --oidc-endpoint')
    .option('--msk-iam', "sign an MSK IAM token with AWS's credential chain")
    .option('--aws-region <region>', "for --msk-iam (default: from the broker's name)")
    .option('--aws-profile <name>', 'for --msk-iam')
    .option('--aws-role <arn>', 'a role for --msk-iam to assume')
    .option('--extension <key=value>', 'a SASL extension; may be repeated', collect);
  addTlsFlags(command, false);
}
