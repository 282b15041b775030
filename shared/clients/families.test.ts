import { expect, test } from 'vitest';
import { clientSettings } from './families.ts';

const text = (listener: Parameters<typeof clientSettings>[0]) =>
  Object.fromEntries(clientSettings(listener).map(({ client, lines }) => [client, lines.join('\n')]));
const listener = { listen: 'localhost:19092', tls: true, demandsCertificate: false };

test("a Windows path is escaped by each language's rules", () => {
  const settings = text({ ...listener, caFile: 'C:\\Users\\Zoë\\ca.pem' });
  expect(settings.Java).toContain('ssl.truststore.location=C:\\\\Users\\\\Zo\\u00eb\\\\ca.pem\n');
  expect(settings.librdkafka).toContain('ssl.ca.location=C:\\Users\\Zoë\\ca.pem');
  expect(settings['kafka-python']).toContain('ssl_cafile="C:\\\\Users\\\\Zoë\\\\ca.pem",');
  expect(settings.KafkaJS).toContain('readFileSync("C:\\\\Users\\\\Zoë\\\\ca.pem", "utf8")');
});

test('a plaintext listener takes TLS out of the client', () => {
  const settings = text({ ...listener, tls: false });
  expect(settings.Java).toContain('security.protocol=SASL_PLAINTEXT');
  expect(settings.KafkaJS).toContain('ssl: false');
});

test("the user's own certificate leaves the client's trust alone", () => {
  expect(Object.values(text(listener)).join()).not.toMatch(/truststore|ssl.ca|ca:/);
});
