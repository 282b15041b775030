// Kafka's own perf tools on the lab: through the desktop app, and through HAProxy.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import setUpLab from '../../lab/global-setup.ts';
import { attachLab, type Lab } from '../../lab/lab.ts';
import { startProcess } from '../../lab/processes.ts';
import { App } from '../../window/app.ts';
import { type Bench, compare, FOLDER, interleave, type Line, NotRecorded } from '../measure.ts';
import { produceAndConsume, type Rates, SIZES } from '../perf-tools.ts';

/** HAProxy listens on the ports that the `unreachable` listener advertises, so clients never leave it. */
async function throughHaproxy(lab: Lab, use: (bootstrap: string) => Promise<Rates>): Promise<Rates> {
  const routes = lab.routes('unreachable').map((route) => route.split('='));
  const file = join(FOLDER, 'haproxy.cfg');
  const sections = routes.map(
    ([bind, to], id) => `listen broker${id}\n  bind ${bind}\n  server kafka ${to}\n`,
  );
  const timeouts = ['connect', 'client', 'server'].map((side) => `  timeout ${side} 1m\n`);
  writeFileSync(file, ['global\n  maxconn 100\ndefaults\n  mode tcp\n', ...timeouts, ...sections].join(''));
  const haproxy = startProcess('haproxy', ['-W', '-f', file]);
  try {
    await haproxy.waitFor(/Loading success/);
    return await use(routes.map(([bind]) => bind).join());
  } finally {
    await haproxy.stop();
  }
}

export async function* kafka(bench: Bench): AsyncGenerator<Line> {
  const stopLab = await setUpLab();
  try {
    const lab = attachLab();
    for (const { name, bytes, count } of SIZES) {
      const use = (bootstrap: string): Promise<Rates> =>
        produceAndConsume(lab, bootstrap, bytes, bench.scaled(count), (tool, args) =>
          lab.runTool(tool, args),
        );
      const app = await App.launch({ folder: FOLDER });
      try {
        const address = await app.startProxy(lab.address('plaintext'), { 'Size limit': '64GiB' });
        // Compiles the brokers' hot paths.
        await use(lab.address('plaintext'));
        const [kaftap, haproxy] = await interleave(
          bench,
          async () => {
            const rates = await use(address);
            const status = await app.statusBar.innerText();
            if (status.includes('not recorded')) throw new NotRecorded(status);
            if (await app.page.getByText('kept without their records').count())
              throw new NotRecorded('Records were not kept');
            return rates;
          },
          () => throughHaproxy(lab, use),
        );
        for (const tool of ['Producer', 'Consumer'] as const) {
          yield compare({
            work: `${tool} perf tool, ${name} records, window open`,
            unit: 'MB/s',
            kaftap: kaftap.map((rates) => rates[tool]),
            peer: 'HAProxy',
            beside: haproxy.map((rates) => rates[tool]),
            target: ['at least', 0.9],
          });
        }
      } finally {
        await app.quit();
      }
    }
  } finally {
    await stopLab();
  }
}
