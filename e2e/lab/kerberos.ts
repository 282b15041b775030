import { writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { freePort, LOOPBACK } from './ports.ts';
import { type RunningProcess, run, startProcess } from './processes.ts';

export interface Kerberos {
  realm: string;
  /** For `KRB5_CONFIG` and `-Djava.security.krb5.conf`. */
  configFile: string;
  serviceName: string;
  /** The KDC issues tickets for this service, but the brokers lack its key. */
  staleServiceName: string;
  client: { principal: string; keytab: string };
  broker: { principal: string; keytab: string };
}

const REALM = 'KAFTAP.TEST';

/** Starts MIT's KDC with a private database; the system's Kerberos files are not read. */
export async function startKdc(directory: string): Promise<{ kerberos: Kerberos; kdc: RunningProcess }> {
  const address = `${LOOPBACK}:${await freePort()}`;
  const configFile = join(directory, 'krb5.conf');
  await writeFile(
    configFile,
    `[libdefaults]
  default_realm = ${REALM}
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  qualify_shortname = ""
  rdns = false
  udp_preference_limit = 1
[realms]
  ${REALM} = {
    kdc = ${address}
    kdc_listen = ${address}
    kdc_tcp_listen = ${address}
    database_name = ${join(directory, 'kdc-principals')}
    key_stash_file = ${join(directory, 'kdc-stash')}
  }
[logging]
  kdc = STDERR
`,
  );
  const PATH = `${process.env.PATH}${delimiter}/usr/sbin`;
  const env = { KRB5_CONFIG: configFile, KRB5_KDC_PROFILE: configFile, PATH };
  const client = { principal: `alice@${REALM}`, keytab: join(directory, 'alice.keytab') };
  const broker = { principal: `kafka/localhost@${REALM}`, keytab: join(directory, 'kafka.keytab') };
  const commands = [client, broker].flatMap(({ principal, keytab }) => [
    `addprinc -randkey ${principal}`,
    `ktadd -k "${keytab}" ${principal}`,
  ]);
  await run('kdb5_util', ['create', '-s', '-P', 'lab-master-secret'], { env });
  await run('kadmin.local', [], {
    env,
    input: [...commands, 'addprinc -randkey stale/localhost', ''].join('\n'),
  });
  const kdc = startProcess('krb5kdc', ['-n'], { env, logFile: join(directory, 'kdc.log') });
  await kdc.waitFor(/commencing operation/);
  return {
    kdc,
    kerberos: { realm: REALM, configFile, serviceName: 'kafka', staleServiceName: 'stale', client, broker },
  };
}
