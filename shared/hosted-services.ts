// The hosted Kafka services that Kaftap knows by their brokers' host names.

export type HostedService = 'Amazon MSK' | 'Confluent Cloud' | 'Event Hubs';

/** These are the sources of patterns. */
export const AWS_REGION = '[a-z]{2,4}(?:-[a-z]+)+-\\d+';
const AWS = '(?:amazonaws\\.com(?:\\.cn)?|on\\.aws)';
const MSK = 'kafka(?:-serverless)?';
const CONFLUENT_CLOUD = 'confluent\\.cloud';
const EVENT_HUBS = 'servicebus\\.(?:windows\\.net|usgovcloudapi\\.net|chinacloudapi\\.cn)';

/** Matches all of a host name's ending that the functions below go by. */
export const HOSTED_DOMAIN = `(?:${MSK}\\.)?(?:${AWS_REGION}\\.)?${AWS}|${CONFLUENT_CLOUD}|${EVENT_HUBS}`;

function ending(pattern: string): RegExp {
  return new RegExp(`\\.${pattern}\\.?$`, 'i');
}

const AWS_HOST = ending(`(${AWS_REGION})\\.${AWS}`);
const SERVICES: [HostedService, RegExp][] = [
  // Other AWS names, such as a load balancer's, lead to brokers that the user runs.
  ['Amazon MSK', ending(`${MSK}\\.${AWS_REGION}\\.${AWS}`)],
  ['Confluent Cloud', ending(CONFLUENT_CLOUD)],
  ['Event Hubs', ending(EVENT_HUBS)],
];

export function serviceAt(host: string): HostedService | undefined {
  return SERVICES.find(([, pattern]) => pattern.test(host))?.[0];
}

/** As in b-1.orders.abc123.c2.kafka.eu-west-1.amazonaws.com. */
export function awsRegionOf(host: string): string | undefined {
  return AWS_HOST.exec(host)?.[1]?.toLowerCase();
}
