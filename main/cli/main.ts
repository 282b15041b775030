// The command line. Each command loads what it needs only when it runs.
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { UserError } from '../../shared/user-error.ts';
import { addCommands } from './commands.ts';
import { EXIT } from './exit.ts';
import { flagOf, refuseRepeatedOptions, usageError } from './flags.ts';
import { complain, exitOnClosedPipe } from './output.ts';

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

addCommands(program);
program.commands.forEach(refuseRepeatedOptions);

exitOnClosedPipe();
// Left to itself, Commander misreads the arguments when Electron runs as Node.
program.parseAsync(process.argv, { from: 'node' }).catch((error: unknown) => {
  if (error instanceof UserError)
    complain(error.option ? `${flagOf(error.option)}: ${error.message}` : error.message);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
});
