import type { Certificates } from './certificates.ts';
import type { Kerberos } from './kerberos.ts';
import type { ListenerName } from './listeners.ts';
import type { OAuthEndpoints } from './oauth-server.ts';

export interface BrokerListener {
  name: ListenerName;
  /** Where it listens, as HOST:PORT. */
  address: string;
  advertised: string;
}

export interface Broker {
  /** Counts from 1. Broker 1 is also the only controller. */
  id: number;
  listeners: BrokerListener[];
}

/** What a running lab writes as JSON, so that other processes can use it. */
export interface LabDescription {
  kafkaVersion: string;
  clusterId: string;
  /** Holds the configuration, data and `broker-N.log` of each broker. */
  directory: string;
  brokers: Broker[];
  /** The controller's plaintext listener, as HOST:PORT. */
  controller: string;
  certificates: Certificates;
  kerberos: Kerberos;
  oauth: OAuthEndpoints;
  /** A socket file, through which the process that owns the brokers stops and starts them. */
  controlSocket: string;
}
