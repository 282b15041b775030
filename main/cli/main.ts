#!/usr/bin/env node
// The command line. Each command loads what it needs only when it runs.
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { UserError } from '../../shared/user-error.ts';
import { addAttachCommand } from './attach-command.ts';
import { addCheckCommand } from './check-command.ts';
import { addDiagnoseCommand } from './diagnose-command.ts';
import { addDiffCommand } from './diff-command.ts';
import { EXIT } from './exit.ts';
import { addExportCommand } from './export-command.ts';
import { flagOf, refuseRepeatedOptions } from './option-flags.ts';
import { complain, exitOnClosedPipe } from './output.ts';
import { addProxyCommand } from './proxy-command.ts';
import { addRunCommand } from './run-command.ts';
import { addShowCommand } from './show-command.ts';
import { usageError } from './usage-error.ts';
import { addDemoCommand, addWebCommand } from './web-command.ts';

const program = new Command('kaftap')
  .description('Shows Kafka traffic, and says why a client cannot log in.')
  .version(manifest.version)
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ outputError: (text) => complain(usageError(text)) })
  .addHelpText(
    'after',
    '\nExamples:\n  kaftap run -- java -jar billing.jar\n  kaftap proxy --target localhost:9092',
  );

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
program.commands.forEach(refuseRepeatedOptions);

exitOnClosedPipe();
try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UserError)
    complain(error.option ? `${flagOf(error.option)}: ${error.message}` : error.message);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
}
