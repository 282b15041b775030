import { type Command, Option } from 'commander';
import { VERSION_MODES } from '../../shared/options/proxy-options.ts';
import { addConfigFlags } from './config-flags.ts';
import type { ProxyFlags } from './proxy.ts';
import { addTlsFlags } from './tls-flags.ts';

/** For an option that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For an option whose value is a list already. */
export function joinWithCommas(value: string, earlier: string | undefined): string {
  return earlier === undefined ? value : `${earlier},${value}`;
}

export function addProxyCommand(program: Command): void {
  const command = program
    .command('proxy')
    .description('relay clients to a cluster, and explain what fails')
    .option('--target <host:port>', 'the broker, or several with commas; may be repeated', joinWithCommas)
    .option(
      '--listen <host:port>',
      'where clients connect; port 0 picks a free one (default: localhost:19092)',
    )
    .option('--write <file>', 'keep the capture in this file')
    .option('--force', 'let --write replace an existing file')
    .option('--frames', 'print every frame')
    .option('--json', 'print every frame and finding, one JSON object a line')
    .addOption(
      new Option('--versions <mode>', 'how to narrow ApiVersions ranges (default: known)').choices(
        VERSION_MODES,
      ),
    )
    .option('--cap <api=min..max>', "narrow one API's range further; may be repeated", collect)
    .option('--broker-ports <first-last>', 'ports for the broker listeners (default: those after --listen)')
    .option('--advertise-host <host>', 'the name by which clients reach Kaftap, as from a container')
    .option('--route <advertised=reachable>', 'dial a broker at another address; may be repeated', collect)
    .option('--keep-hosts', "rewrite only brokers' ports, for Kerberos and AWS_MSK_IAM; needs a hosts file")
    .option(
      '--max-size <size>',
      'past this capture size, keep only logins, errors and closes (default: 2GiB)',
    )
    .option('--no-records', 'keep record contents out of the capture')
    .addHelpText(
      'after',
      '\nExample:\n  kaftap proxy --target localhost:9092 --write login.kaftap\n  Then point the client at localhost:19092.',
    )
    .action(async (flags: ProxyFlags) => (await import('./proxy.ts')).runProxy(flags));
  addConfigFlags(command, 'the target and TLS settings');
  addTlsFlags(command, true);
}
