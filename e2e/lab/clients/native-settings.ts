import { readFileSync } from 'node:fs';
import { STORE_PASSWORD } from '../certificates.ts';
import type { ClientJob, Login, Settings } from './job.ts';

// Each function leaves a setting undefined to keep the client's own default.

function securityProtocol({ login, tls }: ClientJob): string {
  return `${login ? 'SASL_' : ''}${tls ? 'SSL' : 'PLAINTEXT'}`;
}

function password({ login }: ClientJob): { username?: string; password?: string } {
  return login && 'password' in login ? { username: login.username, password: login.password } : {};
}

function serviceName({ login }: ClientJob): string | undefined {
  return login?.mechanism === 'GSSAPI' ? (login.serviceName ?? login.kerberos.serviceName) : undefined;
}

export function kafkaJsSettings(job: ClientJob): Settings {
  const read = (file?: string): string | undefined => file && readFileSync(file, 'utf8');
  const { tls, login } = job;
  return {
    brokers: job.bootstrap.split(','),
    clientId: job.clientId,
    ssl: tls && { ca: read(tls.ca.pem), cert: read(tls.identity?.certificate), key: read(tls.identity?.key) },
    sasl: login && { mechanism: login.mechanism.toLowerCase(), ...password(job) },
  };
}

export function kafkaPythonSettings(job: ClientJob): Settings {
  return {
    bootstrap_servers: job.bootstrap.split(','),
    client_id: job.clientId,
    security_protocol: securityProtocol(job),
    sasl_mechanism: job.login?.mechanism,
    sasl_plain_username: password(job).username,
    sasl_plain_password: password(job).password,
    ssl_cafile: job.tls?.ca.pem,
    ssl_certfile: job.tls?.identity?.certificate,
    ssl_keyfile: job.tls?.identity?.key,
  };
}

export function librdkafkaSettings(job: ClientJob): Settings {
  const client = job.login?.mechanism === 'GSSAPI' ? job.login.kerberos.client : undefined;
  return {
    'bootstrap.servers': job.bootstrap,
    'client.id': job.clientId,
    'security.protocol': securityProtocol(job),
    'sasl.mechanism': job.login?.mechanism,
    'sasl.username': password(job).username,
    'sasl.password': password(job).password,
    'sasl.kerberos.service.name': serviceName(job),
    'sasl.kerberos.principal': client?.principal,
    'sasl.kerberos.keytab': client?.keytab,
    'ssl.ca.location': job.tls?.ca.pem,
    'ssl.certificate.location': job.tls?.identity?.certificate,
    'ssl.key.location': job.tls?.identity?.key,
  };
}

export function javaSettings(job: ClientJob): Settings {
  const { login, tls } = job;
  return {
    'bootstrap.servers': job.bootstrap,
    'client.id': job.clientId,
    'security.protocol': securityProtocol(job),
    'sasl.mechanism': login?.mechanism,
    'sasl.jaas.config': login && jaasConfig(login),
    'sasl.kerberos.service.name': serviceName(job),
    'ssl.truststore.location': tls?.ca.jks,
    'ssl.truststore.password': tls && STORE_PASSWORD,
    'ssl.keystore.location': tls?.identity?.jks,
    'ssl.keystore.password': tls?.identity && STORE_PASSWORD,
  };
}

export function jaasConfig(login: Login): string {
  const security = 'org.apache.kafka.common.security';
  if (login.mechanism === 'OAUTHBEARER') return `${security}.oauthbearer.OAuthBearerLoginModule required;`;
  if (login.mechanism === 'GSSAPI') {
    const { keytab, principal } = login.kerberos.client;
    const options = `useKeyTab=true storeKey=true keyTab="${keytab}" principal="${principal}"`;
    return `com.sun.security.auth.module.Krb5LoginModule required ${options};`;
  }
  const module = login.mechanism === 'PLAIN' ? 'plain.PlainLoginModule' : 'scram.ScramLoginModule';
  const options = `username=${JSON.stringify(login.username)} password=${JSON.stringify(login.password)}`;
  return `${security}.${module} required ${options}${login.delegationToken ? ' tokenauth="true"' : ''};`;
}
