// The client libraries that Kaftap knows. A *family* is a library together with the wrappers that share its
// settings, as confluent-kafka shares librdkafka's. Each family's module says how to recognise it on the wire,
// what it calls its settings (for the fixes in findings), and its *snippets*: the lines to paste into it.

import { AIOKAFKA } from './aiokafka.ts';
import { CHECK } from './check.ts';
import type { ClientFamily } from './family.ts';
import { FRANZ_GO } from './franz-go.ts';
import { JAVA } from './java.ts';
import { KAFKA_GO } from './kafka-go.ts';
import { KAFKA_PYTHON } from './kafka-python.ts';
import { KAFKAJS } from './kafkajs.ts';
import { LIBRDKAFKA } from './librdkafka.ts';
import { SARAMA } from './sarama.ts';
import type { ClientSettings, ListenerTls } from './snippets.ts';

/** The first that matches a client wins. This is also the order of the window's tabs. */
export const FAMILIES: readonly ClientFamily[] = [
  JAVA,
  LIBRDKAFKA,
  KAFKA_PYTHON,
  AIOKAFKA,
  KAFKAJS,
  SARAMA,
  FRANZ_GO,
  KAFKA_GO,
  CHECK,
];

/** `name` is a software name from ApiVersions, a client id, or a package that a hook reports. */
export function findFamily(name: string): ClientFamily | undefined {
  return FAMILIES.find(({ knownAs }) => knownAs.test(name));
}

/** The snippets for a proxy that speaks TLS on either side. */
export function clientSettings(listener: ListenerTls): ClientSettings[] {
  return FAMILIES.flatMap(({ label, snippets }) =>
    snippets ? { client: label, lines: snippets.tls(listener).flatMap((line) => line || []) } : [],
  );
}

/** The snippets for a proxy without TLS, and a kcat command to try it with. */
export function addressSettings(address: string): ClientSettings[] {
  const libraries = FAMILIES.flatMap(({ label, snippets }) =>
    snippets ? { client: label, lines: [snippets.address(address)] } : [],
  );
  return [...libraries, { client: 'kcat', lines: [`kcat -b ${address} -L`] }];
}
