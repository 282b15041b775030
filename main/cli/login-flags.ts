import { type Command, Option } from 'commander';
import { MECHANISMS } from '../../shared/client-config/login.ts';
import { collect } from './flags.ts';

export const SECRET_VARIABLE = 'KAFTAP_SECRET';

type TextFlag =
  | 'mechanism'
  | 'user'
  | 'secretFile'
  | 'python'
  | 'tokenFile'
  | 'tokenEnv'
  | 'tokenCommand'
  | 'oauthCallback'
  | 'oidcEndpoint'
  | 'oidcClientId'
  | 'oidcScope'
  | 'oidcCa'
  | 'awsRegion'
  | 'awsProfile'
  | 'awsRole';

export interface LoginFlags extends Partial<Record<TextFlag, string>> {
  password?: string | boolean;
  mskIam?: boolean;
  extension?: string[];
  yes?: boolean;
}

export function addLoginFlags(command: Command): void {
  command
    .optionsGroup("Your client's own configuration:")
    .option('--jaas <file>', "a Java client's JAAS file (default: the one that $KAFKA_OPTS names)")
    .option('--yes', 'run the callback, or call the endpoint, that the file names')
    .option('--python <path>', "the interpreter for the file's oauth_cb (default: python3)")
    .optionsGroup('Login:')
    .option('--mechanism <name>', MECHANISMS.join(', '))
    .option('--user <name>', 'for PLAIN and SCRAM')
    .option(
      '--secret-file <file>',
      `the password or client secret (default: $${SECRET_VARIABLE}, or a prompt)`,
    )
    // Declared only so that it can be refused without its value appearing in the error.
    .addOption(new Option('--password [secret]').hideHelp())
    .optionsGroup('Token source (each implies OAUTHBEARER):')
    .option('--token-file <file>', 'read the token from a file')
    .option('--token-env <name>', 'read it from an environment variable')
    .option('--token-command <command>', 'run a shell command that prints it')
    .option('--oauth-callback <module:export>', 'call a JavaScript function')
    .option('--oidc-endpoint <url>', 'ask an OIDC token endpoint, with client credentials')
    .option('--oidc-client-id <id>', 'the client for --oidc-endpoint')
    .option('--oidc-scope <scope>', 'the scope for --oidc-endpoint')
    .option('--oidc-ca <file>', "the token endpoint's CA (default: the system's roots)")
    .option('--msk-iam', "sign an MSK IAM token with AWS's credential chain")
    .option('--aws-region <region>', "for --msk-iam (default: from the broker's name)")
    .option('--aws-profile <name>', 'for --msk-iam')
    .option('--aws-role <arn>', 'a role for --msk-iam to assume')
    .option('--extension <key=value>', 'a SASL extension; may be repeated', collect);
}
