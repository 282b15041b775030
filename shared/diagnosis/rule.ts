import type { Text } from '../options/phrase.ts';
import type { Certainty, Severity, StageName, Subject } from './findings.ts';

/** Every rule, by its id, with its title and the stage that it fails. Programs rely on the ids. */
export const RULES = {
  'broker-unreachable': ['Broker unreachable', 'TCP'],
  'advertised-address-unreachable': ['Advertised address unreachable', 'TCP'],
  'not-a-broker': ['Not a Kafka broker', 'Versions'],
  'no-response': ['No response', null],
  'closed-without-reply': ['Closed without a reply', null],
  'plaintext-to-tls': ['Plaintext to a TLS listener', 'TLS'],
  'tls-to-plaintext': ['TLS to a plaintext listener', 'TLS'],
  'tls-untrusted-chain': ['Certificate not trusted', 'TLS'],
  'tls-name-mismatch': ['Certificate is for another name', 'TLS'],
  'tls-client-certificate': ['Client certificate missing or refused', 'TLS'],
  'tls-no-common-version': ['No common TLS version or cipher', 'TLS'],
  'tls-failed': ['TLS handshake failed', 'TLS'],
  'sasl-required': ['Login required', 'Mechanism'],
  'sasl-not-enabled': ['Listener has no SASL', 'Mechanism'],
  'mechanism-not-enabled': ['Mechanism not enabled', 'Mechanism'],
  'sasl-framing-mismatch': ['Wrong SASL framing', 'Credentials'],
  'plain-rejected': ['User or password rejected', 'Credentials'],
  'credentials-swapped': ['User and password swapped', 'Credentials'],
  'secret-malformed': ['Stray characters in a credential', 'Credentials'],
  'scram-unknown-user': ['Unknown SCRAM user', 'Credentials'],
  'scram-wrong-password': ['Wrong SCRAM password', 'Credentials'],
  'scram-wrong-hash': ['SCRAM proof made with the wrong hash', 'Credentials'],
  'scram-nonce-doubled': ['SCRAM nonce doubled', 'Credentials'],
  'scram-username-unescaped': ['SCRAM user name not escaped', 'Credentials'],
  'delegation-token-rejected': ['Delegation token rejected', 'Credentials'],
  'login-failed': ['Login failed', 'Credentials'],
  'oauth-callback-not-called': ['OAuth callback not called', 'Credentials'],
  'oauth-callback-failed': ['OAuth callback failed', 'Credentials'],
  'oauth-token-expired': ['OAuth token expired', 'Credentials'],
  'oauth-token-rejected': ['OAuth token rejected', 'Credentials'],
  'oauth-refusal-ignored': ['Client missed the OAuth refusal', 'Credentials'],
  'oauth-message-malformed': ['Malformed OAuth message', 'Credentials'],
  'oauth-extension-missing': ['OAuth extension missing', 'Credentials'],
  'event-hubs-mismatch': ['Login does not fit Event Hubs', 'Credentials'],
  'msk-wrong-region': ['Signed for the wrong AWS region', 'Credentials'],
  'msk-wrong-host': ['Signed for the wrong host', 'Credentials'],
  'msk-credentials-expiring': ['AWS credentials expiring', 'Credentials'],
  'msk-connection-rate': ['Too many MSK connections', 'Credentials'],
  'msk-payload-invalid': ['MSK cannot read the login', 'Credentials'],
  'msk-access-denied': ['MSK access denied', 'Credentials'],
  'session-expired': ['Session expired', 'Credentials'],
  'principal-changed': ['Identity changed at re-authentication', 'Credentials'],
  'kerberos-no-ticket': ['No Kerberos ticket', 'Credentials'],
  'kerberos-ticket-rejected': ['Kerberos ticket rejected', 'Credentials'],
  'acl-denied': ['Denied by ACLs', 'Authorization'],
  'idempotent-write-denied': ['Idempotent writes denied', 'Authorization'],
  'consumer-idle': ['Consumer without partitions', null],
  'poll-interval-exceeded': ['Poll interval exceeded', null],
  'session-timed-out': ['Group session timed out', null],
  'rebalance-loop': ['Group keeps rebalancing', null],
  'instance-id-duplicate': ['Instance id used twice', null],
  'assignor-mismatch': ['No common assignor', null],
  'subscription-mismatch': ['Members subscribe to different topics', null],
  'commit-per-record': ['A commit for every record', null],
  'wrong-broker': ['Address leads to the wrong broker', null],
  'no-coordinator': ['No coordinator', null],
  'connection-dropped': ['Connections keep dropping', null],
  'record-too-large': ['Record too large', null],
  'record-rejected': ['Record rejected', null],
  'not-enough-replicas': ['Not enough in-sync replicas', null],
  'producer-fenced': ['Producer fenced', null],
  'sequence-broken': ['Producer sequence broken', null],
  'acks0-write-lost': ['Write with acks=0 lost', null],
  'duplicate-write': ['Records sent twice', null],
  'quota-throttled': ['Throttled by a quota', null],
  'slow-broker': ['Slow broker', null],
  'client-per-message': ['A new producer for each record', null],
  'tiny-batches': ['One record in each request', null],
  'version-unsupported': ['Unsupported request version', 'Versions'],
  'version-removed-in-kafka-4': ['Kafka 4 removed a version in use', 'Versions'],
  'request-failed': ['Request failed', null],
  'topic-missing': ['Topic does not exist', null],
  'topic-auto-created': ['Consumer created its own topic', null],
  'started-at-end': ['Consumer started at the end', null],
  'offset-out-of-range': ['Offset out of range', null],
  'open-transaction': ['Open transaction blocks a consumer', null],
  'consumer-stuck': ['Consumer stuck at one offset', null],
  'request-storm': ['Requests in a tight loop', null],
  'fault-injected': ['Injected fault', null],
  'proxy-interference': ['Kaftap may be the cause', null],
} as const satisfies Record<string, [string, StageName | null]>;

export type RuleId = keyof typeof RULES;

/** What a rule or an analyser found, before equal findings of several connections are merged. */
export interface RuleFinding {
  rule: RuleId;
  /** Filled in for an analyser's finding, and absent from a rule's. */
  key?: string;
  subject?: Subject;
  /** Where the rule's own title would mislead. */
  title?: string;
  /** `error` if left out. */
  severity?: Severity;
  /** The problem has ended. Keep the summary as it was, so that the finding keeps its key. */
  resolved?: boolean;
  /** The later connection on which the client got through. The diagnoser fills it in. */
  workedOn?: number;
  /** The error codes that this finding accounts for. `request-failed` leaves them out for the clients that it names. */
  explains?: readonly number[];
  certainty: Certainty;
  /** Findings with the same summary are merged, so it holds no time, nonce or connection id. */
  summary: string;
  evidence: string;
  fix: Text;
  command?: string;
  frames: number[];
}

export function titleOf({ rule, title }: RuleFinding): string {
  return title ?? RULES[rule][0];
}

export function isError({ severity }: Pick<RuleFinding, 'severity'>): boolean {
  return severity !== 'warning';
}
