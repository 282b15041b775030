import { counted } from '../format.ts';
import type { Phrase } from '../options/phrase.ts';

export type Severity = 'error' | 'warning';
export type Certainty = 'certain' | 'likely' | 'possible';

/** The stages of a connection, in the order that a client passes them. */
export const STAGE_NAMES = ['TCP', 'TLS', 'Versions', 'Mechanism', 'Credentials', 'Authorization'] as const;
export type StageName = (typeof STAGE_NAMES)[number];

/** What an analyser's finding is about. */
export interface Subject {
  kind: 'group' | 'topic' | 'producer' | 'broker';
  name: string;
}

/**
 * Why something failed, for all connections that failed the same way. In its sentences, backticks mark
 * settings and commands. Text from the wire is printable and holds none, but is otherwise unescaped.
 */
export interface Finding {
  /** Stays the same while more connections are merged into the finding. */
  key: string;
  /** The rule's id, such as `scram-wrong-password`. */
  rule: string;
  /** Absent from a finding that is about its connections alone. */
  subject?: Subject;
  severity: Severity;
  /** The problem ended within the capture, for every connection that had it. */
  resolved: boolean;
  certainty: Certainty;
  /** A few words for a list: "Wrong SCRAM password". */
  title: string;
  /** One sentence on what failed. */
  summary: string;
  /** What on the wire shows it. */
  evidence: string;
  /** What to change, in the client's own setting names where the client is known. */
  fix: string;
  /** The same, with each setting as a value: the window words it from this. JSON leaves it out. */
  fixPhrase: Phrase;
  /** A shell line to adapt and run, quoted for a POSIX shell. */
  command?: string;
  /** The first of `clients`. */
  client: string;
  /** Client ids, or hosts for clients that sent none. The list is bounded. */
  clients: string[];
  clientCount: number;
  /** The first connection is the one that `frames` and `evidence` are about. The list is bounded, and empty if the client never dialled. */
  connections: number[];
  connectionCount: number;
  frames: number[];
  /** The broker's address, if the finding is about that broker. JSON leaves it out. */
  broker?: string;
  /**
   * The newest connection on which it is unresolved, or else the newest of all. `workedOn` is the later one on
   * which that client got through. It is `outdated` if the proxy's target, TLS or routes have changed since.
   * JSON leaves it out.
   */
  latest?: { connection: number; workedOn?: number; outdated?: boolean };
}

export type BlindSpotKind =
  'cut' | 'damaged' | 'skipped-packets' | 'dropped' | 'gap' | 'not-kept' | 'ciphertext' | 'left-alone';

/** A reason why the traffic may hold a fault that does not show. */
export interface BlindSpot {
  kind: BlindSpotKind;
  /** Frames for `dropped` and `not-kept`, and connections for `gap` and `ciphertext`. */
  count?: number;
  /** A clause, such as "the file is cut short". */
  summary: string;
}

export interface Diagnosis {
  /** Errors first, then in the order that they arose. */
  findings: Finding[];
  /** What was seen apart from findings: healthy logins, no login at all, only ciphertext, or nothing. */
  seen: string[];
  /** What the verdict covers, what it does not, and any errors that it leaves undecided. */
  checked: string[];
  /** Whatever shows the findings, or their absence, must show these too. */
  blindSpots: BlindSpot[];
}

/** "error, certain" or "warning, likely, resolved". */
export function standingOf({ severity, certainty, resolved }: Finding): string {
  return `${severity}, ${certainty}${resolved ? ', resolved' : ''}`;
}

const NAMED_CLIENTS = 5;

/** "client billing", or "1,100 clients (a, b, c, d, e and 1,095 more)". */
export function clientsInWords(
  { clients, clientCount }: Finding,
  quote: (name: string) => string = String,
): string {
  const names = clients.slice(0, NAMED_CLIENTS).map((name) => quote(name));
  if (clientCount === 1) return `client ${names[0]}`;
  const rest =
    clientCount > names.length ? ` and ${counted(clientCount - names.length, 'more', 'more')}` : '';
  return `${counted(clientCount, 'client')} (${names.join(', ')}${rest})`;
}
