// What the JVM hook costs: Kafka's own tools on the lab, alone and under `kaftap run`.
import setUpLab from '../../lab/global-setup.ts';
import { kafkaClassPath, QUICK_JVM } from '../../lab/java.ts';
import { runKaftap } from '../../lab/kaftap-cli.ts';
import { attachLab, type Lab } from '../../lab/lab.ts';
import { type ProcessResult, startProcess } from '../../lab/processes.ts';
import {
  type Bench,
  compare,
  FOLDER,
  figure,
  interleave,
  type Line,
  median,
  NotRecorded,
  secondsOf,
  spread,
} from '../measure.ts';
import { produceAndConsume, type RunTool, SIZES } from '../perf-tools.ts';

const MAX_ADDED_SECONDS = 0.5;
const OPTIONS = { timeoutMs: 180_000, env: { TMPDIR: FOLDER } };

async function javaArguments(className: string, args: string[]): Promise<string[]> {
  const quiet = '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn';
  return [...QUICK_JVM, quiet, '-cp', await kafkaClassPath(), className, ...args];
}

async function alone(className: string, args: string[]): Promise<ProcessResult> {
  return startProcess('java', await javaArguments(className, args), OPTIONS).ended;
}

async function underRun(className: string, args: string[]): Promise<ProcessResult> {
  const result = await runKaftap(['run', '--', 'java', ...(await javaArguments(className, args))], OPTIONS);
  if (/traffic is missing|without being recorded|No Kafka traffic/.test(result.stderr))
    throw new NotRecorded(result.stderr);
  return result;
}

/** A whole short program, so the time includes Kaftap's own start and its verdict. */
async function startUp(bench: Bench, lab: Lab): Promise<Line> {
  const time = (runTool: RunTool) => (): Promise<number> =>
    secondsOf(async () => {
      const args = ['cluster-id', '--bootstrap-server', lab.address('plaintext')];
      const { code, stderr } = await runTool('org.apache.kafka.tools.ClusterTool', args);
      if (code !== 0) throw new Error(`ClusterTool failed: ${stderr}`);
    });
  const [kaftap, beside] = await interleave(bench, time(underRun), time(alone));
  const added = median(kaftap) - median(beside);
  return {
    work: 'A Java client that asks for the cluster id, from start to exit, under `run`',
    kaftap: spread(kaftap, 's'),
    beside: `Alone: ${spread(beside, 's')}`,
    ratio: `${figure(added)} s more`,
    target: `under ${MAX_ADDED_SECONDS} s more`,
    met: added < MAX_ADDED_SECONDS,
  };
}

export async function* run(bench: Bench): AsyncGenerator<Line> {
  const stopLab = await setUpLab();
  try {
    const lab = attachLab();
    for (const { name, bytes, count } of SIZES) {
      const rates = (runTool: RunTool) => () =>
        produceAndConsume(lab, lab.address('plaintext'), bytes, bench.scaled(count), runTool);
      // Compiles the brokers' hot paths.
      await rates(alone)();
      const [kaftap, beside] = await interleave(bench, rates(underRun), rates(alone));
      for (const tool of ['Producer', 'Consumer'] as const) {
        yield compare({
          work: `${tool} perf tool, ${name} records, under \`run\``,
          unit: 'MB/s',
          kaftap: kaftap.map((each) => each[tool]),
          peer: 'Alone',
          beside: beside.map((each) => each[tool]),
          target: ['at least', 0.85],
        });
      }
    }
    yield await startUp(bench, lab);
  } finally {
    await stopLab();
  }
}
