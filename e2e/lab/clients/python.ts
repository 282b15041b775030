import { join } from 'node:path';
import { cachedDirectory } from '../cache.ts';
import { run } from '../processes.ts';

const CODECS = ['lz4', 'python-snappy', 'zstandard'];

const PACKAGES = {
  aiokafka: ['aiokafka==0.15.0'],
  'kafka-python-2.0.2': ['kafka-python==2.0.2', ...CODECS],
  'kafka-python': ['kafka-python==3.0.13', ...CODECS],
  'confluent-kafka-2.3': ['confluent-kafka==2.3.0'],
  'confluent-kafka': ['confluent-kafka==2.16.2'],
  'confluent-serializers': ['confluent-kafka[avro,protobuf,json]==2.16.2', 'grpcio-tools==1.86.1'],
};

/** The interpreter of a virtual environment that holds this client, made on first use. */
export async function pythonWith(client: keyof typeof PACKAGES): Promise<string> {
  const directory = await cachedDirectory(client, PACKAGES[client].join(), async (draft) => {
    await run('python3', ['-m', 'venv', draft]);
    await run(join(draft, 'bin', 'python'), ['-m', 'pip', 'install', '--quiet', ...PACKAGES[client]]);
  });
  return join(directory, 'bin', 'python');
}
