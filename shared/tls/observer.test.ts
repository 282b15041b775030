import { expect, test } from 'vitest';
import { TlsObserver } from './observer.ts';

/** Plays unreadable records by their sizes, `c` for the client's and `b` for the broker's. `c.` is a FIN. */
function alertsIn(script: string) {
  const [client, broker] = [new TlsObserver(), new TlsObserver()];
  return script.split(' ').flatMap((word) => {
    const [own, peer] = word[0] === 'c' ? [client, broker] : [broker, client];
    if (word[1] === '.') {
      own.close();
      return [];
    }
    const size = Number(word.slice(1));
    const record = Buffer.concat([Buffer.of(23, 3, 3, size >> 8, size & 255), Buffer.alloc(size)]);
    return own.feed(record, peer).some(({ step }) => step === 'alert') ? word : [];
  });
}

// The sizes are those of real clients and Kafka 4.4 under TLS 1.3, from the broker's certificate on.
test.each([
  ['Java refuses the certificate', 'b2054 c35 c. b.', ['c35']],
  ['Java shows no certificate', 'b2171 c93 b35 b. c.', ['b35']],
  ['librdkafka shows none, and has sent a request', 'b2171 c25 c69 c85 b35 b. c.', ['b35']],
  ['its request is as long as a padded alert', 'b2171 c25 c69 c35 b35 b. c.', ['b35']],
  ['a session that works', 'b2054 c85 b1973 c91 b913 c35 c. b35 b.', []],
  ['librdkafka drops a spare connection', 'b2054 c69 c85 c19 c. b35', []],
  ['the goodbye comes before its FIN', 'b2054 c69 c19 b35 c.', []],
  ['a client leaves with a bare FIN', 'b2054 c69 c49 c. b35 b.', []],
])('encrypted alerts when %s', (_, script, alerts) => {
  expect(alertsIn(script)).toEqual(alerts);
});
