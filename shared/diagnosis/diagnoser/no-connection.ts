import { listed } from '../../format.ts';
import type { CaptureFacts } from '../rules/capture-facts.ts';
import { plain } from '../words.ts';

const OTHER_RUNTIMES =
  'For kcat, Go, .NET, Rust and other runtimes, name the broker: `kaftap run --target HOST:PORT -- COMMAND`.';

/** Why a capture may hold no connection, and what to use instead. */
export function explainNoConnection({ hookedProcesses }: CaptureFacts): string[] {
  if (!hookedProcesses)
    return ['No client has connected. It may be pointed elsewhere, or be waiting for an OAuth token.'];
  if (hookedProcesses.size === 0)
    return [
      'No Kafka traffic was seen, and no process loaded a hook. Kaftap has hooks for the JVM, Python and Node.',
      'A program that clears its environment (`sudo`, `env -i`, `python -I`) or starts the client elsewhere (Docker, ssh) loses them: put `kaftap run` directly before the client.',
      OTHER_RUNTIMES,
    ];
  const names = listed([...hookedProcesses].map((name) => plain(name)));
  return [
    `No Kafka traffic was seen. A hook ran in ${names}, but nothing there dialled a broker.`,
    'If a child process is the client, it may have started with a cleared environment, or on a runtime without a hook.',
    OTHER_RUNTIMES,
  ];
}
