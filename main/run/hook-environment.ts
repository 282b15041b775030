// The variables that make each runtime load its hook.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CHANNEL_VARIABLE } from '../../shared/hooks/framing.ts';

/** The folder that the build fills, beside its bundles. */
export const BUILT_HOOKS = fileURLToPath(new URL('./hooks', import.meta.url));
export const AGENT_JAR = 'kaftap-agent.jar';

export const NO_AGENT =
  'This build of Kaftap cannot see inside a JVM, as no JDK was there to build its agent. Install a JDK and run `npm run build`, or use a released package.';

/** `hooks` is `BUILT_HOOKS` or a copy of it. */
export function hasAgent(hooks: string): boolean {
  return existsSync(join(hooks, AGENT_JAR));
}

/** The JVM knows quotes in JAVA_TOOL_OPTIONS, but no escapes. */
function javaOption(option: string): string {
  if (!/[\s'"]/.test(option)) return option;
  return option.includes('"') ? `'${option}'` : `"${option}"`;
}

function nodeOption(path: string): string {
  return `--require "${path.replace(/["\\]/g, '\\$&')}"`;
}

/** Only the variables that change. What `base` holds of them is kept, behind Kaftap's part. */
export function hookVariables(
  hooks: string,
  channelFile: string,
  base: NodeJS.ProcessEnv,
): Record<string, string> {
  const before = (name: string, own: string, separator: string): Record<string, string> => {
    const given = base[name];
    if (!given) return { [name]: own };
    // A run inside a run already has the hook.
    return { [name]: given.includes(own) ? given : `${own}${separator}${given}` };
  };
  return {
    [CHANNEL_VARIABLE]: channelFile,
    ...(hasAgent(hooks) &&
      before('JAVA_TOOL_OPTIONS', javaOption(`-javaagent:${join(hooks, AGENT_JAR)}`), ' ')),
    ...before('PYTHONPATH', join(hooks, 'python'), delimiter),
    ...before('NODE_OPTIONS', nodeOption(join(hooks, 'node-hook.cjs')), ' '),
  };
}
