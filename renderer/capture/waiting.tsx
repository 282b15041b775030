import './waiting.css';
import { Radio } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { ClientSettings } from '../tls/client-setup.tsx';
import { Prose } from '../widgets/prose.tsx';
import { Snippets } from './snippets.tsx';

function addressSettings(address: string): ComponentProps<typeof Snippets>['settings'] {
  return [
    { client: 'Java', lines: [`bootstrap.servers=${address}`] },
    { client: 'librdkafka', lines: [`'bootstrap.servers': '${address}'`] },
    { client: 'kafka-python', lines: [`bootstrap_servers='${address}'`] },
    { client: 'KafkaJS', lines: [`brokers: ['${address}']`] },
    { client: 'kcat', lines: [`kcat -b ${address} -L`] },
  ];
}

/** No proxy can see which of these it is, so none is claimed. */
const CAUSES_OF_SILENCE = [
  {
    cause: 'The client still has its old address.',
    remedy: 'Restart it. An environment variable or a second settings file may override your change.',
  },
  {
    cause: 'It runs in a container or on another machine.',
    remedy:
      'There, `localhost` is not this machine. Start a new capture with a listen address and an advertise host that it can reach.',
  },
  {
    cause: 'It is waiting for an OAuth token.',
    remedy:
      'librdkafka opens no socket until it has one, and confluent-kafka-python before 2.13 runs `oauth_cb` only inside `poll()`. Call `poll(0)` after creating the client.',
  },
  {
    cause: 'Its OAuth callback fails.',
    remedy: 'It may throw, or give the expiry as a duration where seconds since the epoch are due.',
  },
  {
    cause: 'It has had nothing to do yet.',
    remedy: 'Some clients connect only when they first send, poll or ask for metadata.',
  },
];

/** Shown in place of a view while no client has connected. */
export function Waiting({ address }: { address: string }): ReactNode {
  return (
    <section className="waiting" aria-label="Waiting for a client">
      <header>
        <Radio className="tone-ok" />
        <h2>Waiting for a client</h2>
        <p className="muted">Give your client this address, leave its login as it is, and start it.</p>
      </header>
      <ClientSettings>
        <Snippets settings={addressSettings(address)} />
      </ClientSettings>
      <h3 className="section-title">Possible causes, if nothing arrives</h3>
      <ul>
        {CAUSES_OF_SILENCE.map(({ cause, remedy }) => (
          <li key={cause}>
            {cause}{' '}
            <span className="muted">
              <Prose text={remedy} />
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}
