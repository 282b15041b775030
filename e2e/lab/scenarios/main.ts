// `npm run record-scenarios -- NAME[:CLIENT]...` plays scenarios on the lab through `kaftap proxy`, and keeps each
// capture in `fixtures/scenarios/`, beside the rules that it must give.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { diagnoseCapture, startProxy } from '../kaftap-cli.ts';
import { attachLab } from '../lab.ts';
import { FETCHES } from './fetches.ts';
import { GROUPS } from './groups.ts';
import { HEALTHY } from './healthy.ts';
import { PRODUCERS } from './producers.ts';
import { type Client, type RunningProgram, startProgram } from './program.ts';
import type { Scenario, ScenarioContext, Scenarios } from './scenario.ts';

const SCENARIOS: Scenarios = { ...PRODUCERS, ...GROUPS, ...FETCHES, ...HEALTHY };
const FIXTURES = fileURLToPath(new URL('../../../fixtures/scenarios/', import.meta.url));

async function record(name: string, scenario: Scenario, client: Client): Promise<void> {
  const lab = attachLab();
  const proxy = await startProxy(lab.address('plaintext'), await scenario.proxyArgs?.(lab));
  const programs: RunningProgram[] = [];
  const start: ScenarioContext['start'] = async (job, options = {}) => {
    const bootstrap = options.direct ? lab.address('plaintext') : proxy.address;
    const program = await startProgram(options.client ?? client, job, bootstrap);
    programs.push(program);
    return program;
  };
  const run: ScenarioContext['run'] = async (job, options) => (await start(job, options)).result;
  const killPrograms = () => Promise.all(programs.map((program) => program.stop('SIGKILL')));
  try {
    await scenario.play({ lab, client, bootstrap: proxy.address, start, run });
    const errors = new Set((await killPrograms()).flatMap((result) => result.errors));
    const { file, frames } = await proxy.stop();
    const capture = gzipSync(await readFile(file), { level: 9 });
    const path = `${FIXTURES}${name}--${client}`;
    await mkdir(FIXTURES, { recursive: true });
    await writeFile(`${path}.kaftap`, capture);
    await writeFile(`${path}.rules`, scenario.rules.map((rule) => `${rule}\n`).join(''));
    const found = (await diagnoseCapture(file)).map(({ rule }) => rule);
    console.log(`${name}:${client}: ${frames.length} frames, ${capture.length} bytes`);
    console.log(
      `  expected: ${scenario.rules.join(', ') || 'nothing'}; found: ${found.join(', ') || 'nothing'}`,
    );
    for (const error of errors) console.log(`  the client said: ${error}`);
  } finally {
    await killPrograms();
    await proxy.dispose();
  }
}

const wanted = process.argv.slice(2).map((argument) => {
  const [name = '', only] = argument.split(':');
  const scenario = SCENARIOS[name];
  const clients = scenario?.clients.filter((client) => only === undefined || client === only) ?? [];
  return { name, scenario, clients };
});
if (wanted.length === 0 || wanted.some(({ clients }) => clients.length === 0)) {
  console.error('Name scenarios as NAME or NAME:CLIENT. There are:');
  for (const [name, { clients }] of Object.entries(SCENARIOS))
    console.error(`  ${name} (${clients.join(', ')})`);
  process.exit(2);
}

for (const { name, scenario, clients } of wanted) {
  if (!scenario) continue;
  const attempt = (client: Client): Promise<void> =>
    record(name, scenario, client).catch((error: unknown) => {
      console.error(`${name}:${client} failed:`, error);
      process.exitCode = 1;
    });
  if (scenario.together) await Promise.all(clients.map(attempt));
  else for (const client of clients) await attempt(client);
}
