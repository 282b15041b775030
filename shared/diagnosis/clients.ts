// Which library a client is.
import { printable } from '../format.ts';
import { API } from '../protocol/api-keys.ts';
import {
  AIOKAFKA,
  CHECK,
  type ClientFamily,
  FRANZ_GO,
  JAVA,
  KAFKA_GO,
  KAFKA_PYTHON,
  KAFKAJS,
  LIBRDKAFKA,
  SARAMA,
  UNKNOWN,
} from './dialects.ts';
import type { ConnectionHistory } from './history.ts';

/** By the name in ApiVersions, or else by the library's default client id. */
const KNOWN: [RegExp, ClientFamily, string][] = [
  [/^apache-kafka-java$/, JAVA, 'Java'],
  [/^(lib)?rdkafka$|^confluent-kafka/, LIBRDKAFKA, 'librdkafka'],
  [/^kafka-python/, KAFKA_PYTHON, 'kafka-python'],
  [/^aiokafka/, AIOKAFKA, 'aiokafka'],
  [/^kafkajs$/, KAFKAJS, 'KafkaJS'],
  [/^sarama$/, SARAMA, 'Sarama'],
  [/^kgo$/, FRANZ_GO, 'franz-go'],
  [/\(github\.com\/segmentio\/kafka-go\)$/, KAFKA_GO, 'kafka-go'],
  [/^kaftap-check$/, CHECK, 'KafkaJS'],
  [/^kaftap-check-java$/, { ...JAVA, name: CHECK.name }, 'KafkaJS'],
  [/^kaftap-check-librdkafka$/, { ...LIBRDKAFKA, name: CHECK.name }, 'KafkaJS'],
];

const USUAL_NAMES = new Map([
  ['apache-kafka-java', 'Java'],
  ['kgo', 'franz-go'],
]);

/** The Java client names itself only after its login, whose requests it numbers from here. */
const JAVA_LOGIN_CORRELATION_IDS = 2 ** 31 - 8;
const JAVA_DEFAULT_ID = /^(producer|consumer|adminclient)-\d+$/;

/** Only the start of a connection hints at a library that neither names itself nor kept its client id. */
function byOpening({ opening: [first, second], clientId = '' }: ConnectionHistory): ClientFamily | undefined {
  if ((first?.correlationId ?? 0) >= JAVA_LOGIN_CORRELATION_IDS) return JAVA;
  // Java 2.0 to 2.3 open with the same version as KafkaJS.
  if (first?.apiKey === API.ApiVersions && first.version === 2)
    return JAVA_DEFAULT_ID.test(clientId) ? JAVA : KAFKAJS;
  const probes = first?.apiKey === API.ApiVersions && first.version === 0 && second?.apiKey === API.Metadata;
  const raw = first?.apiKey === API.SaslHandshake && first.version === 0;
  return raw || (probes && second.version === 0) ? KAFKA_PYTHON : undefined;
}

/** A hook knows which library dialled. The one in the JVM watches only the Java client. */
function byProcess({ opened }: ConnectionHistory): (typeof KNOWN)[number] | undefined {
  const { runtime, library = runtime === 'jvm' ? 'apache-kafka-java' : '' } = opened?.process ?? {};
  return KNOWN.find(([pattern]) => pattern.test(library));
}

export function familyOf(history: ConnectionHistory): ClientFamily {
  const name = history.software?.name ?? history.clientId ?? '';
  const known = KNOWN.find(([pattern]) => pattern.test(name))?.[1];
  return known ?? byProcess(history)?.[1] ?? (history.software ? undefined : byOpening(history)) ?? UNKNOWN;
}

/** The check's settings are for the broker itself, as it starts its own proxy to match them. */
export function isCheck({ name }: ClientFamily): boolean {
  return name === CHECK.name;
}

/** Such as "Java 4.4.0", where the wire tells. */
export function softwareOf(history: ConnectionHistory): string | null {
  const { software, clientId = '' } = history;
  if (software)
    return printable(`${USUAL_NAMES.get(software.name) ?? software.name} ${software.version}`, 80).trim();
  const label = KNOWN.find(([pattern]) => pattern.test(clientId))?.[2] ?? byProcess(history)?.[2];
  if (label) return [label, /^(?:kafka-python|aiokafka)-(\d+\.[\d.]+)$/.exec(clientId)?.[1]].join(' ').trim();
  const hinted = byOpening(history);
  return hinted ? `probably ${KNOWN.find(([, family]) => family === hinted)?.[2]}` : null;
}
