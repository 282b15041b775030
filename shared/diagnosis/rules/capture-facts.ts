import type { EventOf, TlsEvent } from '../../capture/events.ts';
import type { SaslFacts } from '../../capture/sasl-facts.ts';
import { MAX_DISTINCT_SECRETS, MAX_LISTENERS } from '../../limits.ts';
import type { ProxySetup } from '../../options/proxy-options.ts';
import { isKeyLogNotice } from '../../pcap/decryption.ts';
import { ALERT } from '../../tls/alerts.ts';
import { type Analyses, startAnalysers } from '../analysers/all.ts';
import { Clusters, type Listener, MAIN_PROXY } from '../clusters.ts';
import {
  type ApiRanges,
  brokerOf,
  type ConnectionHistory,
  clientName,
  credentialOf,
  gotThrough,
  isEncrypted,
} from '../history.ts';
import { DroppedSessions, droppedSession } from './dropped-sessions.ts';
import { OpenPeriods } from './open-periods.ts';
import { Outages } from './outages.ts';
import { type Circumstances, Recoveries } from './recoveries.ts';

/** The bound of each table below, apart from that of secrets. */
const MAX_ENTRIES = MAX_LISTENERS;
/** So that many clients with one login leave room for other logins. */
const MAX_CLIENTS_PER_LOGIN = 16;

/** Longer than the connections of a broker that stops take to close. */
const OUTLASTS_MS = 500;

export interface AcceptedLogin {
  connection: number;
  client: string;
  /** Those of the client's first token. */
  facts: SaslFacts;
}

/** The connections on which a secret was first sent, and first accepted. */
interface SecretUse {
  first: number;
  accepted: number | undefined;
}

/** What other connections showed of the logins that one cluster accepts. */
export interface ClusterLogins {
  /** The first accepted login of each client, mechanism and user. */
  accepted: AcceptedLogin[];
  useOf(secretId: number): SecretUse | undefined;
}

/** A key that stands for all listeners of a packet capture together. */
const ALL_PACKETS = 'packets';

/** Whether a client accepted the certificate of a broker or of Kaftap's listener, or refused it with an alert. */
function answersCertificate({ leg, from, step, alert, clientCertificate }: TlsEvent): boolean {
  if (leg === 'broker' || leg === 'direct' || alert === ALERT.internal_error) return false;
  if (leg === 'client') return clientCertificate !== undefined || alert !== undefined;
  return from === 'client' && step !== 'client-hello';
}

function showsBrokerTls(history: ConnectionHistory): boolean {
  return history.tls.some(({ leg, step, chain }) =>
    leg === 'relayed'
      ? step === 'server-hello'
      : (leg === 'broker' || leg === 'direct') && (step === 'established' || chain?.length),
  );
}

/**
 * What the rest of the capture shows, for rules to compare one connection with. Every question takes the
 * connection, and is answered for its own proxy, listener or cluster. Facts are stored by listener, so they
 * follow a listener when Metadata shows which cluster it belongs to.
 */
export class CaptureFacts {
  readonly clusters = new Clusters();
  readonly analyses: Analyses = startAnalysers(this.clusters);
  readonly outages = new Outages();
  /** The latest time that the capture covers. */
  now = 0;
  /** The names of the processes that loaded a hook. Undefined when Kaftap did not listen for hooks. */
  hookedProcesses: Set<string> | undefined;
  /** Whether a key log was given, and did not open everything. */
  keyLogFellShort = false;

  private changes = 0;
  /** By `Clusters.pathOf`, the notice that a broker got no listener. */
  private readonly listenerLimits = new Map<string, string>();
  /** By listener key. */
  private readonly answering = new Map<string, true>();
  private readonly certificatesAnswered = new Map<string, true>();
  private readonly serving = new OpenPeriods();
  private readonly servingWithoutLogin = new OpenPeriods();
  /** By listener key and client name. */
  private readonly workingClients = new OpenPeriods();
  private readonly droppedSessions = new DroppedSessions();
  private readonly recoveries = new Recoveries();
  /** By `brokerKey`. */
  private readonly dialFailures = new Map<string, number>();
  private readonly tlsBrokers = new Map<string, true>();

  private readonly accepted = new Map<string, AcceptedLogin & { listener: Listener }>();
  /** How many entries of `accepted` each listener, mechanism and user has. */
  private readonly acceptedClients = new Map<string, number>();
  private readonly secrets = new Map<number, Map<Listener, SecretUse>>();
  private secretUses = 0;

  /** Grows when something changes that may change a rule's finding. */
  get revision(): number {
    // A listener's offered versions never change, so only a new listener's count.
    return this.changes + this.clusters.revision + this.analyses.offeredVersions.created;
  }

  /** Undefined for a connection that did not pass through Kaftap. */
  proxyOf(history: ConnectionHistory): ProxySetup | undefined {
    return this.clusters.proxyOf(history);
  }

  /** Whether the user set up the connection's proxy. One made from a client's settings has no options to change. */
  hasProxyOptions(history: ConnectionHistory): boolean {
    return this.proxyOf(history) !== undefined && !history.opened?.settingsOf;
  }

  /** The notice of the connection's proxy that a broker got no listener. */
  unlistenedBroker(history: ConnectionHistory): string | undefined {
    return this.listenerLimits.get(this.clusters.pathOf(history));
  }

  /** Whether the listener has answered anything, on any connection. */
  listenerAnswers(history: ConnectionHistory): boolean {
    return this.answering.has(this.clusters.listenerOf(history).key);
  }

  /** Whether the listener was serving others without a login when this connection closed. */
  servedWithoutLoginAtClose(history: ConnectionHistory): boolean {
    const { key } = this.clusters.listenerOf(history);
    return this.servingWithoutLogin.covers(key, history.close?.time ?? this.now);
  }

  /** Whether some connection to the cluster kept working past this time. */
  clusterServedPast(history: ConnectionHistory, time: number): boolean {
    return this.nearbyListeners(history).some((key) => this.serving.covers(key, time + OUTLASTS_MS));
  }

  /** Whether the broker has answered a ClientHello with TLS. */
  brokerSpeaksTls(history: ConnectionHistory): boolean {
    return this.tlsBrokers.has(this.brokerKey(history));
  }

  /** When the broker last could not be dialled, or 0. */
  lastDialFailure(history: ConnectionHistory): number {
    return this.dialFailures.get(this.brokerKey(history)) ?? 0;
  }

  /** Whether some client of the cluster has accepted a certificate, or refused it with an alert. */
  certificateAnswered(history: ConnectionHistory): boolean {
    return this.nearbyListeners(history).some((key) => this.certificatesAnswered.has(key));
  }

  /** Whether the client had a working connection to the cluster when this one opened or closed. */
  wasSpare(history: ConnectionHistory): boolean {
    const client = clientName(history);
    return this.nearbyListeners(history).some((key) =>
      [history.opened, history.close].some((event) =>
        this.workingClients.covers(`${key} ${client}`, event?.time ?? this.now),
      ),
    );
  }

  /** The connection after `latest` on which a client that failed to connect or log in got through. Not covered by `revision`. */
  workedAfter(failed: ConnectionHistory, latest: number): number | undefined {
    return this.recoveries.after(failed, latest, this.circumstancesOf(failed), this.wasSpare(failed));
  }

  /** Whether the listener has dropped this client's sessions one after another, at about the same age. */
  dropsSessionsSteadily(history: ConnectionHistory): boolean {
    return this.droppedSessions.areSteady(`${this.clusters.listenerOf(history).key} ${clientName(history)}`);
  }

  /** The versions offered on this connection or, failing that, on its listener or elsewhere in its cluster. */
  offeredTo(history: ConnectionHistory): ApiRanges | undefined {
    if (history.versions) return history.versions.offered;
    const { key, cluster } = this.clusters.listenerOf(history);
    const offers = this.analyses.offeredVersions.subjects(cluster);
    return (offers.find(({ name }) => name === key) ?? offers[0])?.state.ranges;
  }

  loginsOf(history: ConnectionHistory): ClusterLogins {
    const { listeners } = this.clusters.clusterOf(history);
    return {
      accepted: [...this.accepted.values()].filter(({ listener }) => listeners.has(listener)),
      useOf: (secretId) => {
        const all = [...(this.secrets.get(secretId) ?? [])];
        const uses = all.flatMap(([listener, use]) => (listeners.has(listener) ? use : []));
        const accepted = uses.find((use) => use.accepted !== undefined)?.accepted;
        return uses[0] && { first: uses[0].first, accepted };
      },
    };
  }

  addNotice({ code, message, proxy = MAIN_PROXY }: EventOf<'notice'>): void {
    this.keyLogFellShort ||= isKeyLogNotice(code);
    const path = this.clusters.latestPath(proxy);
    if (path && code === 'broker-listener-limit') this.put(this.listenerLimits, path, message);
  }

  /** Takes in what a history now shows. */
  learn(history: ConnectionHistory): void {
    const listener = this.clusters.listenerOf(history);
    const keys = this.isFromPackets(history) ? [listener.key, ALL_PACKETS] : [listener.key];
    if (history.responses > 0 || isEncrypted(history)) this.put(this.answering, listener.key, true);
    if (history.tls.some(answersCertificate))
      for (const key of keys) this.put(this.certificatesAnswered, key, true);
    if (showsBrokerTls(history)) this.put(this.tlsBrokers, this.brokerKey(history), true);
    const client = clientName(history);
    if (history.served > 0) {
      const period = [history.connection, history.opened?.time ?? this.now, history.close?.time] as const;
      const withoutLogin = history.loginCount === 0 && !history.gap;
      for (const key of keys) if (this.workingClients.note(`${key} ${client}`, ...period)) this.changes++;
      for (const key of keys) this.serving.note(key, ...period);
      if (this.outages.seen) this.changes++;
      if (withoutLogin && this.servingWithoutLogin.note(listener.key, ...period)) this.changes++;
    }
    for (const { broker, time } of history.dialFailures) {
      const key = this.brokerKey(history, broker);
      if (time > (this.dialFailures.get(key) ?? 0)) this.put(this.dialFailures, key, time);
    }
    if (this.outages.learn(history)) this.changes++;
    const dropped = droppedSession(history);
    if (dropped && this.droppedSessions.note(`${listener.key} ${client}`, dropped)) this.changes++;
    if (gotThrough(history)) this.recoveries.learn(history, this.circumstancesOf(history));
    this.learnLogin(history, client, listener);
  }

  private circumstancesOf(history: ConnectionHistory): Circumstances {
    const viaTarget = this.hasProxyOptions(history) && (history.opened?.nodeId ?? null) === null;
    return { path: this.clusters.pathOf(history), viaTarget };
  }

  private learnLogin({ connection, logins }: ConnectionHistory, client: string, listener: Listener): void {
    const login = logins.at(-1);
    const facts = credentialOf(login)?.facts;
    if (!login || !facts) return;
    const key = JSON.stringify([listener.key, client, facts.mechanism, facts.user]);
    if (login.accepted && !this.accepted.has(key)) {
      const identity = JSON.stringify([listener.key, facts.mechanism, facts.user]);
      const clients = this.acceptedClients.get(identity) ?? 0;
      if (clients < MAX_CLIENTS_PER_LOGIN) {
        this.put(this.accepted, key, { connection, client, facts, listener });
        this.put(this.acceptedClients, identity, clients + 1);
      }
    }
    if (facts.secretId === undefined || this.secretUses > MAX_DISTINCT_SECRETS) return;
    const uses = this.secrets.get(facts.secretId) ?? new Map<Listener, SecretUse>();
    if (!uses.has(listener)) this.secretUses++;
    const use = uses.get(listener) ?? { first: connection, accepted: undefined };
    if (login.accepted) use.accepted ??= connection;
    this.secrets.set(facts.secretId, uses.set(listener, use));
  }

  /**
   * The keys of the listeners whose healthy traffic excuses a connection that was dropped early: those of its
   * cluster. Packets hold IP addresses where Metadata lists names, and TLS hides Metadata altogether. So an
   * address of a packet capture that nothing ties to a cluster may belong to any, and is excused by all.
   */
  private nearbyListeners(history: ConnectionHistory): string[] {
    const { described, listeners } = this.clusters.clusterOf(history);
    return !described && this.isFromPackets(history) ? [ALL_PACKETS] : [...listeners].map(({ key }) => key);
  }

  /** Routes differ between proxies and over time, so one address may lead to different brokers. */
  private brokerKey(history: ConnectionHistory, broker = brokerOf(history)): string {
    return `${this.clusters.pathOf(history)} ${broker}`;
  }

  private isFromPackets(history: ConnectionHistory): boolean {
    return !history.opened?.process && !this.proxyOf(history);
  }

  private put<Value>(table: Map<string, Value>, key: string, value: Value): void {
    if (table.has(key) ? table.get(key) === value : table.size >= MAX_ENTRIES) return;
    table.set(key, value);
    this.changes++;
  }
}
