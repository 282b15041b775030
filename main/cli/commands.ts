// Every command's name, flags and help. Its code is imported only when it runs, so that Kaftap starts quickly:
// import nothing from a command's own file here but types.

import type { Command } from 'commander';
import { GENERAL_OPTION_NAMES } from '../../shared/options/proxy-options.ts';
import type { AttachFlags } from './attach.ts';
import type { CheckFlags } from './check.ts';
import type { DiagnoseFlags } from './diagnose.ts';
import type { DiffFlags } from './diff.ts';
import type { ExportFlags } from './export.ts';
import {
  addConfigFlags,
  addFaultFlag,
  addGateFlags,
  addOptions,
  addPipeFlags,
  addTlsFlags,
  keyLogOption,
  optionFor,
} from './flags.ts';
import { addLoginFlags } from './login-flags.ts';
import type { ProxyFlags } from './proxy.ts';
import type { RunFlags } from './run.ts';
import { addFormatFlags, addRegistryFlags } from './schema-flags.ts';
import type { ShowFlags } from './show.ts';
import type { WebFlags } from './web.ts';

const PIPE_OR_FILE = 'a capture, a pcap or a pcapng; - or a named pipe for live packets';

function addRunCommand(program: Command): void {
  const run = program
    .command('run')
    .description("run a command unchanged, and explain its Kafka clients' failures")
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments')
    .option('--write <file>', 'keep the capture in this file')
    .option('--force', 'let --write replace an existing file')
    .addOption(optionFor('maxSize', 'the most that the capture may hold (default: 2GiB)'))
    .addOption(optionFor('records'))
    .option('--web', 'show the run in a browser, until Ctrl+C after the command has ended')
    // Everything from the command on is its own, even without the two dashes.
    .passThroughOptions()
    .addHelpText(
      'after',
      '\nExamples:\n  kaftap run -- java -jar billing.jar\n  kaftap run --write test.kaftap -- npm test\n  kaftap run --fail-on warning -- npm test\n  kaftap run -- kcat -F cloud.conf -L\n  kaftap run --target localhost:9092 -- ./orders --brokers localhost:9092',
    )
    .action(async (command: string[], flags: RunFlags) => {
      await (await import('./run.ts')).runCommand(command, flags);
    });
  addGateFlags(run);
  run
    .optionsGroup('Through a proxy, for Go, .NET and other runtimes without a hook:')
    .addOption(
      optionFor('target', "replace this address in the command's arguments and environment; may be repeated"),
    )
    .addOption(optionFor('listen', 'where the proxy listens (default: a free port of localhost)'));
  addOptions(run, 'routes', 'versions', 'caps', 'brokerPorts', 'advertiseHost', 'keepHosts');
  addFaultFlag(run);
  addTlsFlags(run, true);
  addRegistryFlags(run);
}

function addAttachCommand(program: Command): void {
  const command = program
    .command('attach')
    .description('watch the Kafka clients of a JVM that is already running')
    .argument('[pid]', 'its process id; without it, the JVMs are listed')
    .option('--write <file>', 'keep the capture in this file')
    .option('--force', 'let --write replace an existing file')
    .option('--frames', 'print every frame')
    .option('--json', 'print every frame and finding, or every JVM, one JSON object a line')
    .addOption(optionFor('maxSize', 'the most that the capture may hold (default: 2GiB)'))
    .addOption(optionFor('records'))
    .addHelpText('after', '\nExamples:\n  kaftap attach\n  kaftap attach 4711 --write billing.kaftap')
    .action(async (pid: string | undefined, flags: AttachFlags) =>
      (await import('./attach.ts')).runAttach(pid, flags),
    );
  addRegistryFlags(command);
}

function addProxyCommand(program: Command): void {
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
  addFaultFlag(command);
  addTlsFlags(command, true);
  addRegistryFlags(command);
}

const CHECK_EXAMPLES = `
Exits 1 if the check fails. A refused login is tried once.

Examples:
  kaftap check --target localhost:9092
  kaftap check --config client.properties --topic orders
  kaftap check --target localhost:9092 --mechanism SCRAM-SHA-512 --user orders
  kaftap check --target localhost:9092 --oauth-callback ./auth.js:createToken`;

function addCheckCommand(program: Command): void {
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
    .option('--write <file>', 'save the traffic as a capture')
    .option('--force', 'let --write replace an existing file')
    .option('--json', 'print one JSON object a line')
    .addHelpText('after', CHECK_EXAMPLES)
    .action(async (flags: CheckFlags) => (await import('./check.ts')).runCheck(flags));
  addConfigFlags(command, 'the target, TLS and login');
  addLoginFlags(command);
  addTlsFlags(command, false);
}

function addShowCommand(program: Command): void {
  const command = program
    .command('show')
    .description("print a capture's frames")
    .argument('<file>', PIPE_OR_FILE)
    .addOption(keyLogOption())
    .option('--filter <expression>', 'print only the rows that match')
    .option('--records', 'also print records, and the subscriptions and assignments of groups')
    .option('--json', 'print one JSON object a line')
    .addHelpText(
      'after',
      [
        '\nExamples:',
        '  kaftap show login.kaftap',
        '  kaftap show run.kaftap --filter "error && latency > 100ms"',
        '  kaftap show run.kaftap --filter "topic == orders" --records',
      ].join('\n'),
    )
    .action(async (file: string, flags: ShowFlags) => (await import('./show.ts')).show(file, flags));
  addRegistryFlags(command, 'decode Avro, Protobuf and JSON Schema records with this registry');
  addConfigFlags(command, 'the Schema Registry and its login');
  addFormatFlags(command);
  addPipeFlags(command);
}

function addDiagnoseCommand(program: Command): void {
  const command = program
    .command('diagnose')
    .description('say what went wrong in a capture, and what to change')
    .argument('<file>', PIPE_OR_FILE)
    .addOption(keyLogOption())
    .option('--json', 'print one JSON object a line')
    .addHelpText(
      'after',
      '\nExits 1 if it finds an error, or if a gate fails.\n\nExamples:\n  kaftap diagnose login.kaftap\n  ssh HOST sudo tcpdump -i any -U -w - port 9092 | kaftap diagnose -\n  kaftap diagnose test.kaftap --fail-on warning --expect "api == Produce"',
    )
    .action(async (file: string, flags: DiagnoseFlags) =>
      (await import('./diagnose.ts')).diagnoseFile(file, flags),
    );
  addGateFlags(command);
  addPipeFlags(command);
}

const HELP = `
Without #CONNECTION, a file stands for its first failed connection, or else its first working one,
and the findings of both files are compared too.
Exits 1 if it finds a difference.

Examples:
  kaftap diff good.kaftap bad.kaftap
  kaftap diff run.kaftap#1 run.kaftap#7
  kaftap diff run.kaftap#7                 against the closest working login
  kaftap diff run.kaftap@12 run.kaftap@40  two frames
  kaftap diff run.kaftap@12                a frame as received and as forwarded`;

function addDiffCommand(program: Command): void {
  program
    .command('diff')
    .description('compare two connections or two frames')
    .argument('<left>', 'FILE, FILE#CONNECTION or FILE@FRAME')
    .argument('[right]', 'the same')
    .addOption(keyLogOption())
    .option('--whole', 'go on past the first ordinary response')
    .option('--strict', 'ignore nothing, not even nonces and times')
    .option('--versions', 'compare the API ranges that the two brokers offer')
    .option('--json', 'print one JSON object a line')
    .addHelpText('after', HELP)
    .action(async (left: string, right: string | undefined, flags: DiffFlags) =>
      (await import('./diff.ts')).diffFiles(left, right, flags),
    );
}

function addExportCommand(program: Command): void {
  program
    .command('export')
    .description('write a capture, or part of it, as a report or for Wireshark')
    .argument('<file>', 'a capture, a pcap or a pcapng')
    .addOption(keyLogOption())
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

const LISTEN_HELP = 'where the browser connects; port 0 picks a free one (default: localhost:19080)';

function addWebCommand(program: Command): void {
  const command = program
    .command('web')
    .description('serve the window to a browser, for a machine without a desktop')
    .argument('[file]', PIPE_OR_FILE)
    .addOption(keyLogOption())
    .option('--listen <host:port>', LISTEN_HELP)
    .addHelpText(
      'after',
      '\nExample:\n  kaftap web login.kaftap\n  Then open the address that it prints. From elsewhere, first: ssh -L 19080:localhost:19080 HOST',
    )
    .action(async (file: string | undefined, flags: WebFlags) =>
      (await import('./web.ts')).runWeb(file, flags),
    );
  addPipeFlags(command);
}

function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('replay recorded logins through the proxy; needs no Kafka')
    .option('--listen <host:port>', `use a browser even on a desktop: ${LISTEN_HELP}`)
    .addHelpText('after', '\nExample:\n  kaftap demo')
    .action(async (flags: WebFlags) => (await import('./web.ts')).runDemo(flags));
}

/** In the order of `kaftap --help`. */
export function addCommands(program: Command): void {
  addRunCommand(program);
  addAttachCommand(program);
  addProxyCommand(program);
  addCheckCommand(program);
  addShowCommand(program);
  addDiagnoseCommand(program);
  addDiffCommand(program);
  addExportCommand(program);
  addWebCommand(program);
  addDemoCommand(program);
}
