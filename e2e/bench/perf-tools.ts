// Kafka's own perf tools, run against the lab.
import { type Lab, uniqueName } from '../lab/lab.ts';
import type { ProcessResult } from '../lab/processes.ts';

export const SIZES = [
  { name: '100 B', bytes: 100, count: 1_000_000 },
  { name: '10 KB', bytes: 10_000, count: 15_000 },
];

/** In MB/s, as the tools report them. */
export interface Rates {
  Producer: number;
  Consumer: number;
}

export type RunTool = (className: string, args: string[]) => Promise<ProcessResult>;

async function toolRate(runTool: RunTool, tool: string, args: string[], rate: RegExp): Promise<number> {
  const { code, stdout, stderr } = await runTool(`org.apache.kafka.tools.${tool}`, args);
  const found = code === 0 && rate.exec(stdout)?.[1];
  if (!found) throw new Error(`${tool} failed: ${stdout}${stderr.slice(-2000)}`);
  return Number(found);
}

export async function produceAndConsume(
  lab: Lab,
  bootstrap: string,
  bytes: number,
  count: number,
  runTool: RunTool,
): Promise<Rates> {
  const topic = await lab.createTopic('bench', { partitions: 3 });
  const common = ['--bootstrap-server', bootstrap, '--topic', topic, '--num-records', `${count}`];
  try {
    return {
      Producer: await toolRate(
        runTool,
        'ProducerPerformance',
        [...common, '--record-size', `${bytes}`, '--throughput', '-1'],
        new RegExp(`^${count} records sent, .*?\\(([\\d.]+) MB/sec\\).*99th`, 'm'),
      ),
      // The last columns leave out the time taken to join the group.
      Consumer: await toolRate(
        runTool,
        'ConsumerPerformance',
        [...common, '--group', uniqueName('bench'), '--timeout', '60000'],
        new RegExp(`, ${count}, .*, ([\\d.]+), [\\d.]+$`, 'm'),
      ),
    };
  } finally {
    await lab.withAdmin((admin) => admin.deleteTopics({ topics: [topic] }));
  }
}
