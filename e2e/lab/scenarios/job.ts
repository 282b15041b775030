// What a scenario asks of a program. Each program reads one job as JSON on standard input, with the defaults
// below filled in, and prints a line for each event. SIGTERM makes it close its client in good order.

interface Common {
  topic: string;
  clientId?: string;
  /** Whether Metadata requests allow the broker to create the topic. */
  autoCreate?: boolean;
  requestTimeoutMs?: number;
  metadataMaxAgeMs?: number;
  retries?: number;
  retryBackoffMs?: number;
}

interface Produce extends Common {
  action: 'produce';
  /** Sends, each awaited before the next. A failed one is reported, and the program carries on. */
  count?: number;
  recordsPerSend?: number;
  /** Bytes in each value. */
  size?: number;
  acks?: -1 | 0 | 1;
  /** Empty for a null key. */
  key?: string;
  /** Sends take turns among this many partitions, from 0. */
  partitions?: number;
  /** 0 for the present. */
  timestampMs?: number;
  idempotent?: boolean;
  /** Puts each send in a transaction of its own. */
  transactionalId?: string;
  /** How the transactions end, in turn. */
  endings?: ('commit' | 'abort')[];
  /** How long each transaction stays open after its send. */
  holdMs?: number;
  pauseMs?: number;
  clientPerMessage?: boolean;
}

interface Consume extends Common {
  action: 'consume';
  group: string;
  /** Ends after this many records. With 0, runs until it is stopped. */
  count?: number;
  /** KafkaJS has only `roundrobin`, and aiokafka lacks `cooperative-sticky`. `kip-848` is for franz-go. */
  assignor?: 'range' | 'roundrobin' | 'sticky' | 'cooperative-sticky' | 'kip-848';
  /** KafkaJS has none. */
  instanceId?: string;
  reset?: 'earliest' | 'latest';
  readCommitted?: boolean;
  sessionTimeoutMs?: number;
  /** For aiokafka, also `max_poll_interval_ms`. */
  rebalanceTimeoutMs?: number;
  heartbeatMs?: number;
  maxWaitMs?: number;
  /** Time spent on each record. */
  handlerMs?: number;
  commitPerRecord?: boolean;
  /** The handler throws on the record at this offset. For KafkaJS, which then fetches it again. */
  poisonOffset?: number;
  /** Commits each record's offset in a transaction of its own, which ends as `endings` say. For KafkaJS and franz-go. */
  transactionalId?: string;
  endings?: Produce['endings'];
}

/** Creates the topic, unless it exists. */
interface Create extends Common {
  action: 'create';
  partitions?: number;
}

export type Job = Produce | Consume | Create;

/** `sent` comes before a transaction's `holdMs`, and `produced` after its end. */
export type JobEvent = 'sent' | 'produced' | 'assigned' | 'consumed' | 'error';

const DEFAULTS = {
  autoCreate: false,
  requestTimeoutMs: 30_000,
  metadataMaxAgeMs: 300_000,
  retries: 10,
  retryBackoffMs: 250,
  recordsPerSend: 1,
  size: 20,
  acks: -1,
  key: '',
  partitions: 1,
  timestampMs: 0,
  idempotent: false,
  transactionalId: '',
  endings: ['commit'],
  holdMs: 0,
  pauseMs: 0,
  clientPerMessage: false,
  group: '',
  assignor: 'roundrobin',
  instanceId: '',
  reset: 'earliest',
  readCommitted: false,
  sessionTimeoutMs: 30_000,
  rebalanceTimeoutMs: 60_000,
  heartbeatMs: 1000,
  maxWaitMs: 1000,
  handlerMs: 0,
  commitPerRecord: false,
  poisonOffset: -1,
};

/** Without a `clientId`, the client uses its own default. */
export type ProgramInput = typeof DEFAULTS &
  Pick<Job, 'action' | 'topic' | 'clientId'> & { bootstrap: string; count: number };

export function programInput(job: Job, bootstrap: string): ProgramInput {
  return { ...DEFAULTS, count: job.action === 'produce' ? 1 : 0, ...job, bootstrap };
}
