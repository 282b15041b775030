import type { TlsEvent } from '../capture/events.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { MAX_DISTINCT_SECRETS } from '../limits.ts';
import type { ProxySetup } from '../options/proxy-options.ts';
import { ALERT } from '../tls/alerts.ts';
import {
  type ApiRanges,
  brokerOf,
  type ConnectionHistory,
  clientName,
  credentialOf,
  isEncrypted,
} from './history.ts';
import { OpenPeriods } from './open-periods.ts';

/** The bound of each table below, apart from that of secrets. */
const MAX_ENTRIES = 1024;
/** So that many clients with one login leave room for other logins. */
const MAX_CLIENTS_PER_LOGIN = 16;

export interface AcceptedLogin {
  connection: number;
  client: string;
  /** Those of the client's first token. */
  facts: SaslFacts;
}

interface SecretUse {
  first: number;
  accepted: number | undefined;
}

/** What connections show of the cluster that they went to. */
interface ClusterFacts {
  answers: boolean;
  offered: ApiRanges | undefined;
}

const UNSEEN: ClusterFacts = { answers: false, offered: undefined };

function answersCertificate({ leg, from, step, alert, clientCertificate }: TlsEvent): boolean {
  if (leg === 'broker' || leg === 'direct' || alert === ALERT.internal_error) return false;
  if (leg === 'client') return clientCertificate !== undefined || alert !== undefined;
  return from === 'client' && step !== 'client-hello';
}

function showsBrokerTls(history: ConnectionHistory): boolean {
  return (
    isEncrypted(history) ||
    history.tls.some(
      ({ leg, step, chain }) =>
        (leg === 'broker' || leg === 'direct') && (step === 'established' || chain?.length),
    )
  );
}

/** What the whole capture shows, for rules to set one connection against. */
export class CaptureFacts {
  /** Grows when something changes that may change a finding. */
  revision = 0;
  /** The latest time that the capture can speak for. */
  now = 0;
  /** Null for traffic that did not pass through Kaftap. */
  setup: ProxySetup | null = null;
  /** The names of the processes that loaded a hook. Undefined when Kaftap did not listen for hooks. */
  hookedProcesses: Set<string> | undefined;
  /** The proxy's notice that a broker got no listener. */
  unlistenedBroker: string | undefined;
  /** Some client has accepted the certificate of a broker or of Kaftap's listener, or refused it with an alert. */
  certificateAnswered = false;
  /** The first accepted login of each client, mechanism and user. */
  readonly accepted = new Map<string, AcceptedLogin>();
  /** The connections on which each secret was first sent, and first accepted. */
  readonly secrets = new Map<number, SecretUse>();
  /** When each broker last could not be dialled. */
  readonly lastDialFailure = new Map<string, number>();
  /** The brokers that have answered a ClientHello with TLS. */
  readonly tlsBrokers = new Map<string, true>();

  /** How many entries of `accepted` each mechanism and user has. */
  private readonly acceptedClients = new Map<string, number>();
  private readonly clusters = new Map<string, ClusterFacts>();

  private readonly workingClients = new OpenPeriods();
  private readonly servingWithoutLogin = new OpenPeriods();

  /** Whether the client had a working connection when this one opened or closed. */
  wasSpare(history: ConnectionHistory): boolean {
    return [history.opened, history.close].some((event) =>
      this.workingClients.covers(clientName(history), event?.time ?? this.now),
    );
  }

  /** Whether the listener was serving others without a login when this connection closed. */
  servedWithoutLoginAtClose(history: ConnectionHistory): boolean {
    return this.servingWithoutLogin.covers(this.clusterKey(history), history.close?.time ?? this.now);
  }

  clusterOf(history: ConnectionHistory): ClusterFacts {
    return this.clusters.get(this.clusterKey(history)) ?? UNSEEN;
  }

  /** Takes in what a history now shows. */
  learn(history: ConnectionHistory): void {
    const known = this.clusterOf(history);
    const cluster: ClusterFacts = {
      answers: known.answers || history.responses > 0 || isEncrypted(history),
      offered: known.offered ?? history.versions?.offered,
    };
    if (Object.entries(cluster).some(([name, value]) => value !== Reflect.get(known, name)))
      this.put(this.clusters, this.clusterKey(history), cluster);
    if (!this.certificateAnswered && history.tls.some(answersCertificate)) {
      this.certificateAnswered = true;
      this.revision++;
    }
    if (!this.tlsBrokers.has(brokerOf(history)) && showsBrokerTls(history))
      this.put(this.tlsBrokers, brokerOf(history), true);
    const client = clientName(history);
    if (history.served > 0) {
      const period = [history.connection, history.opened?.time ?? this.now, history.close?.time] as const;
      const withoutLogin = history.loginCount === 0 && !history.gap;
      if (this.workingClients.note(client, ...period)) this.revision++;
      if (withoutLogin && this.servingWithoutLogin.note(this.clusterKey(history), ...period)) this.revision++;
    }
    for (const { broker, time } of history.dialFailures)
      if (time > (this.lastDialFailure.get(broker) ?? 0)) this.put(this.lastDialFailure, broker, time);
    this.learnLogin(history, client);
  }

  private learnLogin({ connection, logins }: ConnectionHistory, client: string): void {
    const login = logins.at(-1);
    const facts = credentialOf(login)?.facts;
    if (!login || !facts) return;
    const key = JSON.stringify([client, facts.mechanism, facts.user]);
    if (login.accepted && !this.accepted.has(key)) {
      const identity = JSON.stringify([facts.mechanism, facts.user]);
      const clients = this.acceptedClients.get(identity) ?? 0;
      if (clients < MAX_CLIENTS_PER_LOGIN) {
        this.put(this.accepted, key, { connection, client, facts });
        this.put(this.acceptedClients, identity, clients + 1);
      }
    }
    if (facts.secretId === undefined || this.secrets.size > MAX_DISTINCT_SECRETS) return;
    const use = this.secrets.get(facts.secretId) ?? { first: connection, accepted: undefined };
    if (login.accepted) use.accepted ??= connection;
    this.secrets.set(facts.secretId, use);
  }

  /** A proxy stands before one listener of one cluster. A packet capture may hold any number. */
  private clusterKey(history: ConnectionHistory): string {
    return this.setup ? '' : brokerOf(history);
  }

  private put<Value>(table: Map<string, Value>, key: string, value: Value): void {
    if (table.size >= MAX_ENTRIES && !table.has(key)) return;
    table.set(key, value);
    this.revision++;
  }
}
