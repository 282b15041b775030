import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { LABEL, senderOf } from '../../shared/capture/frame.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import { leakedSecrets } from '../testing/leaks.ts';
import { HOST, startRig, until } from '../testing/proxy-rig.ts';
import { loadRecordings } from '../testing/recordings.ts';
import { movesOf } from '../testing/run-relay.ts';

/** A host and a port as they lie in a classic and in a flexible message. */
function addressForms(host, port) {
  const tail = Buffer.from(host).toString('hex') + port.toString(16).padStart(8, '0');
  return [
    host.length.toString(16).padStart(4, '0') + tail,
    (host.length + 1).toString(16).padStart(2, '0') + tail,
  ];
}

it.each(loadRecordings())('relays $name byte for byte, and stores none of its secrets', async (recording) => {
  // The recordings name localhost:9092, which is as long as 127.0.0.1, so no size changes.
  const rig = await startRig({ versions: 'off' });
  const ends = await rig.link();
  const relayed = [];
  for (const [from, what] of movesOf(recording)) {
    const other = ends[from === 'client' ? 'broker' : 'client'];
    if (typeof what === 'string') {
      ends[from].close(what);
      expect(await until(() => other.closed)).toBe(what);
    } else {
      ends[from].send(what);
      relayed.push((await other.read(what.length)).toString('hex'));
    }
  }
  const { frames, events } = await rig.stop();

  const port = Number(events.find(({ type }) => type === 'listener')?.listen.split(':')[1]);
  const [theirs, ours] = [addressForms('localhost', 9092), addressForms(HOST, port)];
  const sent = recording.steps.flatMap(
    ({ hex }) => hex?.replace(theirs[0], ours[0]).replace(theirs[1], ours[1]) ?? [],
  );
  expect(relayed).toEqual(sent);
  expect([await ends.client.read(), await ends.broker.read()].map(({ length }) => length)).toEqual([0, 0]);

  const close = recording.steps.find((step) => step.close);
  expect(events.filter(({ type }) => type === 'close')).toMatchObject([
    close ? { by: close.from, how: close.close } : { by: 'kaftap' },
  ]);
  const raw = frames.filter(({ labels }) => labels & LABEL['raw-sasl']);
  expect(raw.map(({ apiKey, version }) => [apiKey, version])).toEqual(
    new Array(recording.rawSaslFrames).fill([API.SaslAuthenticate, 0]),
  );
  expect(frames.map(senderOf)).toEqual(
    events.some(({ type }) => type === 'tls')
      ? frames.map(() => 'client')
      : recording.steps.flatMap((step) => (step.hex ? step.from : [])),
  );
  expect(leakedSecrets(readFileSync(rig.path), recording.secrets)).toEqual([]);
});
