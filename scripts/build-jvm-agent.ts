// Compiles hooks/jvm/ into the agent's jar. A jar is kept for each state of the sources, so most builds only copy it.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';

const SOURCES = 'hooks/jvm';
const MANIFEST = join(SOURCES, 'MANIFEST.MF');
const CACHE = '.cache/jvm-agent';
const OUTPUT = 'dist/hooks/kaftap-agent.jar';

/** Without a JDK, the build goes on without the agent. */
export function buildJvmAgent(): void {
  const sources = readdirSync(SOURCES, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.java'))
    .map((name) => join(SOURCES, name))
    .sort();
  const hash = createHash('sha256');
  for (const file of [import.meta.filename, MANIFEST, ...sources]) hash.update(readFileSync(file));
  const jar = join(CACHE, `${hash.digest('hex').slice(0, 16)}.jar`);
  if (!existsSync(jar) && !compile(sources, jar)) {
    console.warn(
      'No JDK was found, so this build cannot read JVMs. Install one and build again to add that.',
    );
    return;
  }
  mkdirSync(dirname(OUTPUT), { recursive: true });
  copyFileSync(jar, OUTPUT);
}

function compile(sources: string[], jar: string): boolean {
  const home = process.env.JAVA_HOME;
  const jdk = [...(home ? [join(home, 'bin')] : []), '']
    .map((bin) => ({ bin, answer: spawnSync(join(bin, 'javac'), ['-version'], { encoding: 'utf8' }) }))
    .find(({ answer }) => answer.status === 0);
  if (!jdk) return false;
  // The compiler of Java 8 has no --release, and needs none.
  const release = /javac 1\.8/.test(jdk.answer.stdout + jdk.answer.stderr) ? [] : ['--release', '8'];
  const runTool = (tool: string, args: string[]): void => {
    execFileSync(join(jdk.bin, tool), args, { stdio: 'inherit' });
  };

  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(join(CACHE, 'draft-'));
  try {
    runTool('javac', [...release, '-Xlint:all,-options', '-d', draft, ...sources]);
    // The agent defines its java.lang classes itself. Stored as data, no class loader or scanner picks them up.
    mkdirSync(join(draft, 'boot'));
    for (const name of readdirSync(join(draft, 'java/lang')))
      renameSync(join(draft, 'java/lang', name), join(draft, 'boot', `${basename(name, '.class')}.bin`));
    const packed = join(draft, 'agent.jar');
    runTool('jar', ['cfm', packed, MANIFEST, '-C', draft, 'kaftap', '-C', draft, 'boot']);
    renameSync(packed, jar);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return true;
}
