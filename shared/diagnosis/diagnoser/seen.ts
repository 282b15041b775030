// Says what a capture holds apart from findings, so that "no findings" is never the whole answer.

import { counted, listed } from '../../format.ts';
import { API } from '../../protocol/api-keys.ts';
import { describeConnection } from '../connections.ts';
import { type ConnectionHistory, clientName, isEncrypted } from '../history.ts';
import { isError } from '../rule.ts';
import type { CaptureFacts } from '../rules/capture-facts.ts';
import { plain } from '../words.ts';
import type { Outcome } from './outcomes.ts';

const OTHER_RUNTIMES =
  'For Go, .NET, Rust and other runtimes, and for kcat in a script, name the broker: `kaftap run --target HOST:PORT -- COMMAND`.';

/** Why a capture may hold no connection, and what to use instead. */
function explainNoConnection({ hookedProcesses }: CaptureFacts): string[] {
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

function sentWrites({ opening }: ConnectionHistory): boolean {
  return opening.some(({ apiKey }) => apiKey === API.Produce);
}

/** Whether the client asked for API versions on this connection and for nothing else. */
function onlyAskedVersions({ responses, opening, gap }: ConnectionHistory): boolean {
  return responses > 0 && !gap && opening.every(({ apiKey }) => apiKey === API.ApiVersions);
}

function howToDecrypt(proxied: boolean, { keyLogFellShort }: CaptureFacts): string {
  if (proxied) return 'To read a login, let Kaftap terminate TLS with `--tls --listen-tls`.';
  return keyLogFellShort
    ? 'The key log did not open it, and a warning says why.'
    : "To read a login, add the client's key log (`--keylog`) to the packets.";
}

/** The kinds of connection without an error, each with its test and its sentence. The first that fits is used. */
const KINDS: [
  (history: ConnectionHistory) => boolean,
  (connections: string, logins: string, toDecrypt: string) => string,
][] = [
  [
    ({ logins }) => logins.some(({ accepted }) => accepted),
    (them, logins) => `${them} logged in: ${logins}.`,
  ],
  [
    ({ logins }) => logins.length > 0,
    (them, logins) => `${them} began a login whose result is not in the capture: ${logins}.`,
  ],
  [isEncrypted, (them, _, toDecrypt) => `${them} carried only TLS ciphertext. ${toDecrypt}`],
  [({ gap }) => gap, (them) => `${them} had traffic missing from the capture, and no login in the rest.`],
  [({ served }) => served > 0, (them) => `${them} had requests answered without a SASL login.`],
  [sentWrites, (them) => `${them} carried writes that got no response, as is normal with \`acks=0\`.`],
  [
    onlyAskedVersions,
    (them) => `${them} asked for API versions and went no further, as a client pinned to an old version may.`,
  ],
  [
    ({ responses }) => responses > 0,
    (them) => `${them} got the broker's API versions, and no other response.`,
  ],
  [() => true, (them) => `${them} exchanged no Kafka request and response.`],
];

export function describeSeen(outcomes: readonly Outcome[], captureFacts: CaptureFacts): string[] {
  if (outcomes.length === 0) return explainNoConnection(captureFacts);
  const working = new Set(
    outcomes.flatMap(({ history }) => (history.served > 0 || sentWrites(history) ? clientName(history) : [])),
  );
  const isSpare = (history: ConnectionHistory): boolean =>
    onlyAskedVersions(history) && working.has(clientName(history));
  const healthy = outcomes.filter(({ history, findings }) => !findings.some(isError) && !isSpare(history));
  const kinds = healthy.map(({ history }) => KINDS.find(([fits]) => fits(history)));
  const sentences = KINDS.flatMap((kind) => {
    const alike = healthy.filter((_, at) => kinds[at] === kind);
    const count = alike.reduce((sum, entry) => sum + entry.count, 0);
    const logins = new Set(
      alike.map(({ history }) => plain(describeConnection(history)).replace(', legacy raw', ' (legacy raw)')),
    );
    const proxied = alike.some(({ history }) => captureFacts.proxyOf(history));
    return count > 0
      ? kind[1](counted(count, 'connection'), listed([...logins]), howToDecrypt(proxied, captureFacts))
      : [];
  });
  const proxied = new Set(outcomes.flatMap(({ history }) => history.opened?.settingsOf ?? []));
  if (proxied.size === 0) return sentences;
  const libraries = listed([...proxied].map((library) => plain(library)));
  return [
    ...sentences,
    `The traffic of ${libraries} went through a proxy that used the client's own settings.`,
  ];
}
