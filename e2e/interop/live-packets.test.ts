// `tcpdump -w - | kaftap diagnose -` on the lab's listeners, while real clients fail.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { leakedSecrets } from '../../main/testing/leaks.ts';
import { kafkaJsSettings } from '../lab/clients/native-settings.ts';
import { CLI, diagnoseCapture } from '../lab/kaftap-cli.ts';
import { startProcess } from '../lab/processes.ts';
import { lab } from './fixtures.ts';

const CLIENT = fileURLToPath(new URL('node/orders.cjs', import.meta.url));
const WRONG = 'not-the-password-9203';
const portOf = (listener): number => Number(lab.address(listener).split(':')[1]);

test('findings come as they arise, under TLS too, and Ctrl+C gives the verdict', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'kaftap-live-'));
  const [keys, kept] = [join(folder, 'keys.log'), join(folder, 'kept.kaftap')];
  const closed = portOf('unreachable');
  const filter = `tcp port ${portOf('saslSsl')} or tcp portrange ${closed}-${portOf('saslUnreachable') - 1}`;
  const flags = ['--json', '--keylog', keys, '--write', kept, '--expect', 'api == SaslAuthenticate'];
  const script = `exec "$@" < <(exec tcpdump -i lo -p -U -w - '${filter}')`;
  const kaftap = startProcess(
    'bash',
    ['-c', script, 'bash', process.execPath, CLI, 'diagnose', '-', ...flags],
    {
      env: { TMPDIR: folder },
    },
  );
  onTestFinished(async () => {
    await kaftap.stop();
    rmSync(folder, { recursive: true });
  });
  const untilFound = async (rule: string, job, ...args: string[]) => {
    const settings = JSON.stringify(kafkaJsSettings(job));
    const client = startProcess(process.execPath, [`--tls-keylog=${keys}`, CLIENT, settings, ...args]);
    await kaftap.waitFor(new RegExp(`"rule":"${rule}"`)).finally(() => client.stop());
  };

  const topic = await lab.createTopic();
  await kaftap.waitFor(/Following the packets/);
  const login = { mechanism: 'PLAIN', ...lab.users.alice, password: WRONG };
  await untilFound('plain-rejected', {
    bootstrap: lab.address('saslSsl'),
    tls: { ca: lab.certificates.ca },
    login,
  });
  await untilFound('advertised-address-unreachable', { bootstrap: lab.address('unreachable') }, topic);
  // As a terminal does, to both programs.
  process.kill(-kaftap.pid, 'SIGINT');
  const { code, stdout, stderr } = await kaftap.ended;

  const lines = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const last = new Map(lines.filter(({ type }) => type === 'finding').map((line) => [line.summary, line]));
  for (const { type, summary } of lines) if (type === 'withdrawn') last.delete(summary);
  expect(code).toBe(1);
  expect(lines.at(-1)).toMatchObject({ type: 'gate', passed: true });
  expect(stderr).toMatch(/\d errors, \d warnings?: /);
  expect(new Set(last.values())).toEqual(new Set(await diagnoseCapture(kept)));
  expect(
    readdirSync(folder)
      .filter((name) => !name.startsWith('kaftap-'))
      .sort(),
  ).toEqual(['kept.kaftap', 'keys.log']);
  expect(leakedSecrets(Buffer.concat([readFileSync(kept), Buffer.from(stdout + stderr)]), [WRONG])).toEqual(
    [],
  );
});
