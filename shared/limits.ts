// The bounds on memory and disk that several modules share or users meet. docs/limits.md says what happens past
// each.

const KiB = 1024;
const MiB = 1024 * KiB;

/** A larger frame is relayed and listed by size, but not kept. */
export const MAX_FRAME_BYTES = 128 * MiB;
export const MAX_LOGIN_FRAME_BYTES = 1 * MiB;
/** A larger frame is streamed if it carries records, and otherwise gathered within the budget below. */
export const LARGE_FRAME_BYTES = 128 * KiB;
/** The large frames that all live connections together may have in memory. */
export const MAX_GATHERED_BYTES = 160 * MiB;
/** Of those, what is left to frames that cannot be streamed instead, such as Metadata. */
export const SPARE_GATHERED_BYTES = 32 * MiB;
/** Requests awaiting an answer on one connection. Past it, the oldest is forgotten. */
export const MAX_PENDING_REQUESTS = 1 << 19;
/** Recent `acks=0` requests remembered in case the broker answers anyway, as Event Hubs does. */
export const MAX_UNACKNOWLEDGED_REQUESTS = 256;
/** Client frames held until the broker's next login step shows whether they are SASL tokens or requests. */
export const MAX_DEFERRED_FRAMES = 64;

export const DEFAULT_CAPTURE_BYTES = 2048 * MiB;
export const MAX_CAPTURE_FRAMES = 20_000_000;
/** Log bytes waiting for a slow disk. Past it, entries are dropped and counted. */
export const MAX_UNWRITTEN_BYTES = 256 * MiB;
/** The least room for logins, errors and closes past a capture's size limit. */
export const MIN_RESERVE_BYTES = 256 * KiB;
/** Frames that a full capture holds in memory, in case an error makes them matter. */
export const MAX_OVERFLOW_BYTES = 32 * MiB;

export const MAX_BROKER_LISTENERS = 1024;
export const DIAL_TIMEOUT_MS = 10_000;
/** For each of Kaftap's own TLS handshakes. */
export const TLS_HANDSHAKE_TIMEOUT_MS = 30_000;
/** One certificate, key or key store. */
export const MAX_TLS_FILE_BYTES = 2 * MiB;
/** Distinct secrets that can be told apart as "same" or "different" in one run. */
export const MAX_DISTINCT_SECRETS = 100_000;

/** A larger frame is not copied to the clipboard as hex or JSON. */
export const MAX_COPIED_BYTES = 1 * MiB;
/** Nodes in one frame's field tree. Array items past it are counted, not listed. */
export const MAX_FIELD_NODES = 50_000;
/** Items of one array, nested ones included, that are held decoded. A larger array is decoded as it is used. */
export const MAX_DECODED_ITEMS = 100_000;
/** Places listed for each error code in one frame. */
export const MAX_ERRORS_PER_CODE = 10_000;

/** A capture that a browser sends to `kaftap web`. A larger one can be named on the command line. */
export const MAX_UPLOAD_BYTES = 4096 * MiB;
/** One call from a browser, and the answers that it has not read yet. Past either, its socket is closed. */
export const MAX_CALL_BYTES = 8 * MiB;
export const MAX_UNREAD_BYTES = 64 * MiB;

export const MAX_FILTER_LENGTH = 10_000;
/** Levels of parentheses and `!` in a filter. */
export const MAX_FILTER_DEPTH = 64;

/** One record batch, decompressed. A larger one is marked, and the others still show. */
export const MAX_BATCH_BYTES = 64 * MiB;
/** Batches of one frame that an export without records lists. The rest are summed by partition. */
export const MAX_NOTED_BATCHES = 20_000;
/** An export gives equal batches one number if fewer different ones than this lie between them. */
export const MAX_COMPARED_BATCHES = 250_000;
export const MAX_RECORD_HEADERS = 10_000;
/** How much of a key, value or header the window shows. `kaftap show --records --json` prints all of it. */
export const MAX_SHOWN_VALUE_BYTES = 256 * KiB;

/** One record of a packet capture. A longer one is taken for damage. */
export const MAX_PACKET_BYTES = 16 * MiB;
/** TCP connections of a packet capture that are followed at once. Past it, the quietest are ended. */
export const MAX_TRACKED_FLOWS = 200_000;
/** Segments that wait for a missing one: in one direction, and as bytes in all. Past either, it is a gap. */
export const MAX_HELD_SEGMENTS = 10_000;
export const MAX_HELD_BYTES = 64 * MiB;
export const MAX_KEY_LOG_BYTES = 512 * MiB;
/** How long a connection waits for a growing key log to bring its key, and the bytes of all that wait. */
export const KEY_WAIT_MS = 3000;
export const MAX_KEY_WAIT_BYTES = 64 * MiB;
/** One message of a TLS handshake that is decrypted. A longer one is taken for damage. */
export const MAX_TLS_MESSAGE_BYTES = 256 * KiB;
/** Ids and tickets of TLS 1.2 sessions that are remembered, for a resumption whose key is not logged again. */
export const MAX_TLS_SESSIONS = 20_000;
/** The largest frame at which reading resumes after a gap. */
export const MAX_SOUGHT_FRAME_BYTES = 8 * MiB;
/** Distinct client ids in one capture. Later ones are shown in their frames, but cannot be filtered by. */
export const MAX_CLIENT_IDS = 100_000;
export const MAX_NOTICES = 100;
export const MAX_ROWS_PER_CALL = 1000;
export const MAX_BYTES_PER_CALL = 4 * MiB;
/** Connections followed at once. Past it, the oldest is diagnosed from what it has shown so far. */
export const MAX_OPEN_HISTORIES = 50_000;
/** Distinct outcomes of closed connections. Past it, those with the commonest faults are only counted. */
export const MAX_MERGED_OUTCOMES = 4096;
/** Proxies and broker addresses told apart. Past it, a connection to another is diagnosed by itself. */
export const MAX_LISTENERS = 4096;
/** Partitions whose consumers' positions are followed in one cluster, each counted once for each client id. */
export const MAX_FOLLOWED_PARTITIONS = 100_000;
/** Changes in one cluster's Fetch sessions. Past it, an idle Fetch no longer shows its session's topics. */
export const MAX_SESSION_NOTES = 500_000;
export const MAX_FINDINGS = 1000;
/** Findings that differ only in a name or a number, and findings of one rule. Further ones share a finding. */
export const MAX_ALIKE_FINDINGS = 10;
export const MAX_RULE_FINDINGS = 50;
/** Clients named with one finding. All are counted. */
export const MAX_LISTED_CLIENTS = 100;
/** Ids listed with one finding. All its connections are counted. */
export const MAX_LISTED_CONNECTIONS = 100;

/** Records that are copied as JSON. More go to a file. */
export const MAX_COPIED_RECORD_BYTES = 16 * MiB;

/** A client's configuration file. */
export const MAX_CONFIG_BYTES = 256 * KiB;
/** A token or password, and the answer of whatever gives one. */
export const MAX_TOKEN_BYTES = 256 * KiB;
/** For each stage of a check, unless the user sets another. It outlasts a dial, whose failure says more. */
export const CHECK_STAGE_TIMEOUT_MS = 15_000;
/** The longest time-out, and the longest that a check stays connected. */
export const MAX_CHECK_SECONDS = 86_400;

/** Consumer groups that are followed. Past it, the one that has been quiet longest is dropped. */
export const MAX_GROUPS = 2000;
/** In one group. Its timeline keeps the latest marks, as many spans, and the latest rebalances. */
export const MAX_GROUP_MEMBERS = 200;
export const MAX_GROUP_PARTITIONS = 10_000;
export const MAX_GROUP_MARKS = 1000;
export const MAX_GROUP_REBALANCES = 200;
/** Commits that are drawn for one member. Past it, each mark stands for several. */
export const MAX_MEMBER_COMMITS = 100;
/** Open transactions that hold offsets, and the TxnOffsetCommits of each. Past these, the oldest are dropped. */
export const MAX_OPEN_TRANSACTIONS = 10_000;
export const MAX_TRANSACTION_COMMITS = 100;
/** Lines in a group's table of partitions. */
export const MAX_LISTED_PARTITIONS = 500;

/** What one report holds: connections examined for a part of a capture, diagrams, and rows of a filter. */
export const MAX_REPORT_CONNECTIONS = 1000;
export const MAX_REPORT_HANDSHAKES = 10;
export const MAX_REPORT_ROWS = 200;
/** Groups drawn in a report, and the members and rebalances of each. */
export const MAX_REPORT_GROUPS = 5;
export const MAX_REPORT_GROUP_LINES = 20;

/** Steps of one connection in a diff, and the bytes of their frames. */
export const MAX_DIFF_STEPS = 500;
export const MAX_DIFF_BYTES = 64 * MiB;
/** Differences listed in one diff, and as many other fields. The rest are counted. */
export const MAX_DIFF_FIELDS = 2000;
/** Clients, brokers or APIs with a line of their own in the Overview. The rest share one. */
export const MAX_TRAFFIC_GROUPS = 500;
