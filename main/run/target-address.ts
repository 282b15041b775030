// `run --target`: leads a client that has no hook to the proxy, by replacing the broker's address wherever its
// command names it. Arguments and variables may hold secrets, so messages name them and never quote them.
import { type Address, formatAddress } from '../../shared/address.ts';
import { listed } from '../../shared/format.ts';

export interface Invocation {
  /** The program and its arguments, or one line for a shell. */
  command: string[];
  env: NodeJS.ProcessEnv;
}

/** Not the end of a longer name, though it may follow a short option (`-bHOST`) or a shell's `${NAME:-`. */
const START = String.raw`(?<=^|[^\w.-]|:-|(?:^|\s)-[a-z])`;
const ANY_ADDRESS = /(?:\[[\da-f:.]+\]|[\w.-]+):\d+/;
const ADDRESS_LIST = new RegExp(
  String.raw`${START}${ANY_ADDRESS.source}(?:["']?\s?[,;]\s?["']?(?:\w+://)?${ANY_ADDRESS.source})+`,
  'gi',
);

function patternOf(targets: readonly Address[]): RegExp {
  const addresses = targets.map((target) => formatAddress(target).replace(/[.[\]]/g, '\\$&'));
  return new RegExp(String.raw`${START}(?:${addresses.join('|')})(?!\w)`, 'gi');
}

/** Where the targets stand, such as "the command" and "KAFKA_BROKERS". */
export function placesOf(targets: readonly Address[], { command, env }: Invocation): string[] {
  const holds = (text = ''): boolean => text.search(patternOf(targets)) >= 0;
  return [
    ...(command.some((word) => holds(word)) ? ['the command'] : []),
    ...Object.keys(env).filter((name) => holds(env[name])),
  ];
}

export function replaceTargets(targets: readonly Address[], proxy: string, given: Invocation): Invocation {
  const replaced = (text: string): string => text.replace(patternOf(targets), () => proxy);
  return {
    command: given.command.map(replaced),
    env: Object.fromEntries(
      Object.entries(given.env).map(([name, value]) => [name, value && replaced(value)]),
    ),
  };
}

function named(targets: readonly Address[]): string {
  return listed(targets.map(formatAddress));
}

/** A warning, if a list names further brokers beside a target. */
export function bypassWarning(targets: readonly Address[], { command, env }: Invocation): string | undefined {
  const lists = [...command, ...Object.values(env)].flatMap((text) => text?.match(ADDRESS_LIST) ?? []);
  const mixed = lists.some((list) => {
    const rest = list.replace(patternOf(targets), '');
    return rest !== list && ANY_ADDRESS.test(rest);
  });
  if (!mixed) return undefined;
  return `Other brokers are listed beside ${named(targets)}. A client that starts from one of them bypasses Kaftap: give the whole list as the target.`;
}

export function occursNowhere(targets: readonly Address[]): string {
  return `Neither the command nor its environment holds ${named(targets)}, so there is nothing to replace. Write the target as the client has it. If the address is in a file or in the code, start the proxy yourself, and change the address there`;
}

export function neverCame(targets: readonly Address[], places: readonly string[]): string {
  return `Kaftap replaced ${named(targets)} in ${listed([...places])}, but no client came to the proxy. It may take its address from a file, run in a container, or have ended before it dialled.`;
}
