// Lints all Python, Java, Go and shell code, and checks the types of the Python source. Needs Python, a JDK, Maven,
// Go and ShellCheck. Biome and tsc cover the rest, with Node alone.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cachedDirectory } from '../e2e/lab/cache.ts';
import { kafkaClassPath } from '../e2e/lab/java.ts';
import { run } from '../e2e/lab/processes.ts';

const PYTHON_TOOLS = ['ruff==0.17.8', 'mypy==2.5.0'];

function files(...patterns: string[]): string[] {
  const options = ['--cached', '--others', '--exclude-standard', '-z'];
  return execFileSync('git', ['ls-files', ...options, '--', ...patterns], { encoding: 'utf8' })
    .split('\0')
    .filter(Boolean);
}

/** A failure does not stop the checks after it. */
function check(name: string, command: string, args: string[]): void {
  const { status, error } = spawnSync(command, args, { stdio: 'inherit' });
  if (status === 0) return;
  console.error(`${name} failed${error ? `: ${error.message}` : ''}`);
  process.exitCode = 1;
}

const tools = await cachedDirectory('python-linters', PYTHON_TOOLS.join(), async (draft) => {
  await run('python3', ['-m', 'venv', draft]);
  await run(join(draft, 'bin', 'python'), ['-m', 'pip', 'install', '--quiet', ...PYTHON_TOOLS]);
});
const python = join(tools, 'bin', 'python');
check('ruff', python, ['-m', 'ruff', 'check', '--quiet', ...files('*.py')]);
check('ruff format', python, ['-m', 'ruff', 'format', '--quiet', '--diff', ...files('*.py')]);
check('mypy', python, ['-m', 'mypy', '--no-error-summary', ...files('hooks/*.py', 'main/*.py')]);

check('ShellCheck', 'shellcheck', files('*.sh', '.ci/run'));

check('gofmt', 'gofmt', ['-d', ...files('*.go')]);
for (const folder of ['e2e/lab/scenarios/go', 'e2e/lab/registry/go'])
  check('go vet', 'go', ['-C', folder, 'vet', './...']);

const scratch = mkdtempSync(join(tmpdir(), 'kaftap-lint-'));

function checkJava(sources: string[], options: string[]): void {
  // "path" and "classfile" are about the libraries' jars, and "options" about the age of Java 8.
  const lint = ['-Xlint:all,-path,-classfile,-options', '-Werror', '-proc:none'];
  check('javac', 'javac', [...lint, ...options, '-d', mkdtempSync(join(scratch, 'classes-')), ...sources]);
}

try {
  const [agent, springBoot] = ['hooks/jvm', 'e2e/lab/jvm/spring-boot'];
  checkJava(files(`${agent}/*.java`), ['--release', '8']);
  checkJava(files('*.java', `:!${agent}`, `:!${springBoot}`), ['-cp', await kafkaClassPath()]);

  const classPathFile = join(scratch, 'class-path');
  await run('mvn', [
    ...['--batch-mode', '--quiet', '--file', join(springBoot, 'pom.xml')],
    ...['dependency:build-classpath', `-Dmdep.outputFile=${classPathFile}`],
  ]);
  checkJava(files(`${springBoot}/*.java`), ['-cp', readFileSync(classPathFile, 'utf8')]);
} finally {
  rmSync(scratch, { recursive: true });
}
