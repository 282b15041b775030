// A password in the user field, from real clients on the real broker.
// With KAFTAP_RECORD set, each run's capture replaces its file in fixtures/findings, which `npm test` reads.
import { copyFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startClient } from '../lab/clients/clients.ts';
import { diagnoseCapture, startProxy } from '../lab/kaftap-cli.ts';
import { lab } from './fixtures.ts';

const { alice } = lab.users;
const swapped = { username: alice.password, password: alice.username };

test.concurrent.for([
  ['kcat', 'PLAIN'],
  ['kafka-python-2.0.2', 'SCRAM-SHA-512'],
])(
  'credentials-swapped: %s over %s, and then a good login',
  { timeout: 60_000 },
  async ([client, mechanism], { onTestFinished }) => {
    const proxy = await startProxy(lab.address('sasl'));
    onTestFinished(() => proxy.dispose());
    const logIn = async (name, login) => {
      const running = await startClient(name, {
        bootstrap: proxy.address,
        action: { kind: 'metadata' },
        login,
      });
      onTestFinished(() => running.stop().then(() => {}));
      return running;
    };
    const first = await logIn(client, { mechanism, ...swapped });
    await proxy.printed(/"rule":"(plain-rejected|scram-unknown-user)"/);
    await first.stop();
    await logIn('kcat', { mechanism: 'PLAIN', ...alice });
    await proxy.printed(/"rule":"credentials-swapped"/);

    const { file } = await proxy.stop();
    const stored = readFileSync(file, 'latin1');
    expect(stored).not.toContain(alice.password);
    expect(stored).toContain(`"user":"${alice.username}"`);
    const errors = (await diagnoseCapture(file)).filter(({ severity }) => severity === 'error');
    expect([...new Set(errors.map(({ rule }) => rule))]).toEqual(['credentials-swapped']);
    if (process.env.KAFTAP_RECORD)
      copyFileSync(
        file,
        new URL(`../../fixtures/findings/credentials-swapped--${client}.kaftap`, import.meta.url),
      );
  },
);
