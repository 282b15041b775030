// One connection whose frames are scripted, for services and brokers that the lab cannot run.
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Side } from '../../shared/capture/frame.ts';
import type { Finding } from '../../shared/diagnosis/findings.ts';
import { Observer } from '../../shared/observer/observer.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import type { Struct } from '../../shared/protocol/value.ts';
import type { Capture } from '../capture/capture.ts';
import { newSecretIds } from '../capture/secret-ids.ts';
import { exportCapture } from '../export/export.ts';
import { findingsOf, openCapture, recordedCapture, testFolder } from './captures.ts';
import { request, response } from './messages.ts';

export const START = Date.UTC(2026, 0, 5, 10);
export const MSK = 'b-1.orders.abc123.c2.kafka.eu-west-1.amazonaws.com';
export const HUB = 'acme.servicebus.windows.net';
export const REQUEST_ID = '[7d0ab893-0000-4371-a8b2-1ae9b5ce73a5]';

/** Who acts, a frame or a close, and the milliseconds that pass before it. */
type Step = [from: Side, what: Buffer | 'gap' | 'fin', pause?: number];

export async function findingsFor(
  host: string,
  steps: Step[],
  options?: Partial<ProxyOptions>,
): Promise<Finding[]> {
  const capture = await recordedCapture((recorder) => {
    let time = START;
    const about = { time, connection: 1, broker: `${host}:9093` };
    if (options)
      recorder.event({
        type: 'start',
        time,
        listen: 'localhost:19092',
        targets: [about.broker],
        options: { target: about.broker, ...options },
      });
    recorder.event({ type: 'open', ...about, client: '127.0.0.1:40000', nodeId: null });
    recorder.event({ type: 'connected', ...about, dialled: '127.0.0.1:9093' });
    const observer = new Observer({ connection: 1, recorder, identify: newSecretIds() });
    for (const [from, what, pause = 5] of steps) {
      time += pause;
      if (what === 'gap') recorder.event({ type: 'gap', time, connection: 1, reason: 'packets are missing' });
      else if (what === 'fin') observer.close(from, what, time);
      else observer.receive(from, what, time);
    }
  });
  const path = join(testFolder(), 'anonymized.kaftap');
  const job = { signal: new AbortController().signal };
  await exportCapture(capture, { form: 'kaftap', part: {}, anonymize: true }, { path, replace: false }, job);
  const verdicts = (of: Capture): string[][] =>
    findingsOf(of).map(({ rule, certainty }) => [rule, certainty]);
  expect(verdicts(await openCapture(path)), 'the findings once anonymized').toEqual(verdicts(capture));
  return findingsOf(capture);
}

export const rulesOf = (findings: Finding[]): string[] => findings.map(({ rule }) => rule);
export const exchange = (api: string, version: number, asked?: Struct, answered?: Struct): Step[] => [
  ['client', request(api, version, asked)],
  ['broker', response(api, version, answered)],
];
export const login = (Mechanism: string, token: string, reply?: Struct): Step[] => [
  ...exchange('SaslHandshake', 1, { Mechanism }, { Mechanisms: [Mechanism] }),
  ...exchange('SaslAuthenticate', 1, { AuthBytes: Buffer.from(token) }, reply),
];
export const refused = (mechanism: string, token: string, ErrorMessage: string): Step[] => [
  ...login(mechanism, token, { ErrorCode: 58, ErrorMessage }),
  ['broker', 'fin'],
];

const base64 = (text: string): string => Buffer.from(text).toString('base64url');
const bearer = (token: string): string => `n,,\x01auth=Bearer ${token}\x01\x01`;
export const jwt = (claims: object): string =>
  bearer(`${base64('{"alg":"RS256","kid":"k1"}')}.${base64(JSON.stringify(claims))}.c2lnbmF0dXJl`);

interface Signing {
  host?: string;
  region?: string;
  date?: string;
}

function signature({ region = 'eu-west-1', date = '20260105T095900Z' }: Signing): Record<string, string> {
  return {
    'x-amz-credential': `AKIAEXAMPLEKEY00WXYZ/20260105/${region}/kafka-cluster/aws4_request`,
    'x-amz-date': date,
    'x-amz-expires': '900',
    'x-amz-signature': 'ab'.repeat(32),
  };
}
export const signedRequest = ({ host = MSK, ...rest }: Signing = {}): string =>
  JSON.stringify({ version: '2020_10_22', host, action: 'kafka-cluster:Connect', ...signature(rest) });
export const presignedUrl = (parts: Signing = {}): string =>
  bearer(
    base64(
      `https://kafka.eu-west-1.amazonaws.com/?Action=kafka-cluster:Connect&${new URLSearchParams(signature(parts))}`,
    ),
  );
