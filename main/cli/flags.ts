// The flags that several commands share, most of them made from the rows of `shared/options`, and the rules
// that hold for the flags of every command.
import { type Command, Option } from 'commander';
import type { TlsFileOption } from '../../shared/api/tls-files.ts';
import { CONFIG_FORMATS, type ConfigFormat } from '../../shared/client-config/settings.ts';
import { FILE_KINDS, type FileKindName } from '../../shared/config-files/file-kind.ts';
import { isOptionName, OPTIONS, type OptionName } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';

/** For an option that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For an option whose value is a list already. */
function joinWithCommas(value: string, earlier: string | undefined): string {
  return earlier === undefined ? value : `${earlier},${value}`;
}

/** Keeps its value under the name of its row: `--cap` gives `caps`. */
class RowOption extends Option {
  private readonly rowName: OptionName;

  constructor(name: OptionName, flags: string, help: string) {
    super(flags, help);
    this.rowName = name;
  }

  override attributeName(): string {
    return this.rowName;
  }
}

/** `help` is for a command in which the option means something else than in `proxy`. */
export function optionFor(name: OptionName, help: string = OPTIONS[name].help): Option {
  const row = OPTIONS[name];
  if (row.kind === 'switch') return new RowOption(name, row.flag, help);
  const option = new RowOption(name, `${row.flag} <${row.kind === 'file' ? 'file' : row.argument}>`, help);
  if (row.kind === 'choice') return option.choices(row.choices);
  if (row.kind === 'list') return option.argParser(collect);
  return name === 'target' ? option.argParser(joinWithCommas) : option;
}

export function addOptions(command: Command, ...names: OptionName[]): void {
  for (const name of names) command.addOption(optionFor(name));
}

export interface KeyLogFlags {
  keylog?: string[];
}

export function keyLogOption(): Option {
  const help = "decrypt a pcap's TLS with this key log (SSLKEYLOGFILE); may be repeated";
  return new Option('--keylog <file>', help).argParser(collect);
}

export function addFaultFlag(command: Command): void {
  command.option(
    '--fault <rule>',
    'inject a fault; may be repeated. A rule is ACTION [times N] [when FILTER], and an action is delay 3s, error NAME, lose-reply, disconnect, throttle 2s, refuse-login or expire-session 10s',
    collect,
  );
}

export function addGateFlags(command: Command): void {
  command
    .addOption(
      new Option('--fail-on <severity>', 'exit 1 on a finding of this severity or worse').choices([
        'error',
        'warning',
      ]),
    )
    .option('--expect <filter>', 'exit 1 unless a row matches; may be repeated', collect)
    .option('--forbid <filter>', 'exit 1 if a row matches; may be repeated', collect);
}

/** The flag of the option that a `UserError` blames. Where it has no row, `tokenFile` is `--token-file`. */
export function flagOf(option: string): string {
  if (isOptionName(option)) return OPTIONS[option].flag;
  if (option === 'extensions') return '--extension';
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/**
 * Commander keeps the last of several values silently. An option that gathers its values has a
 * parser for that; one with choices has a parser too, which only checks them.
 */
export function refuseRepeatedOptions(command: Command): void {
  for (const option of command.options) {
    if (!option.required || option.variadic || (option.parseArg && !option.argChoices)) continue;
    let first: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      first ??= value;
      // The values are not quoted, as one may be a secret in the wrong place.
      if (value !== first) throw new UserError(`${option.long} takes one value, but is given more than once`);
    });
  }
}

export interface ConfigFlags {
  target?: string;
  config?: string;
  configFormat?: ConfigFormat | FileKindName;
  section?: string;
  appProfile?: string;
  jaas?: string;
}

export function addConfigFlags(command: Command, takes: string): void {
  command
    .optionsGroup("Your client's own configuration:")
    .option(
      '--config <file>',
      `take ${takes} from a Java, kcat, DataHub, Spring Boot, Quarkus, Connect, .env, Compose or Kubernetes file`,
    )
    .addOption(
      new Option('--config-format <format>', 'whose rules to read it by (default: by its keys)').choices([
        ...CONFIG_FORMATS,
        ...FILE_KINDS,
      ]),
    )
    .option('--section <name>', "which of the file's clients to take")
    .option('--app-profile <name>', 'the active Spring Boot or Quarkus profiles, with commas between')
    .optionsGroup('Options:');
}

export const PASSWORD_VARIABLE = 'KAFTAP_TLS_PASSWORD';

/** Each names a file. */
export type TlsFlags = Partial<Record<TlsFileOption | 'passwordFile', string>>;

export function addTlsFlags(command: Command, listens: boolean): void {
  command.optionsGroup('TLS towards the broker (files may be PEM, DER, PKCS#12 or JKS):');
  addOptions(command, 'tls', 'ca', 'cert', 'key', 'skipNameCheck', 'skipVerify');
  if (listens) {
    command.optionsGroup('TLS towards the client:');
    addOptions(command, 'listenTls', 'listenCert', 'listenKey', 'listenClientCa');
  }
  command
    .optionsGroup('Passwords of stores and keys:')
    .option('--password-file <file>', `one a line (default: $${PASSWORD_VARIABLE}, or a prompt)`)
    .optionsGroup('Options:');
}

/** Commander's message as one line. An unknown option is named without its value, which may be a password. */
export function usageError(text: string): string {
  return text
    .replace(/^error: /, '')
    .replace(/^(unknown option '(?:--[^\s=']*(?=[\s=])|-[^-])).*'/s, "$1'")
    .trim()
    .replace(/\s*\n/g, ' ');
}

/** Those of a command that can follow a pipe. */
export interface PipeFlags extends KeyLogFlags {
  write?: string;
  force?: boolean;
}

export function addPipeFlags(command: Command): void {
  command
    .optionsGroup('For live packets, from - or a named pipe:')
    .option('--write <file>', 'keep the masked capture in this file')
    .option('--force', 'let --write replace an existing file');
}
