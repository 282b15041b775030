// Rewrites the list of keys that Kafka's Java clients and librdkafka know. Needs Maven, a JDK and Python.
// Usage: npm run client-keys
import { writeFileSync } from 'node:fs';
import { pythonWith } from '../e2e/lab/clients/python.ts';
import { compileJava } from '../e2e/lab/java.ts';
import { run } from '../e2e/lab/processes.ts';

const SHOW_PROPERTIES = `
import ctypes, confluent_kafka.cimpl as cimpl
libc = ctypes.CDLL(None)
ctypes.CDLL(cimpl.__file__).rd_kafka_conf_properties_show(ctypes.c_void_p.in_dll(libc, "stdout"))
libc.fflush(None)
`;

const classPath = await compileJava(new URL('../e2e/lab/oracle/ClientSettings.java', import.meta.url));
const java: string[] = JSON.parse(await run('java', ['-cp', classPath, 'ClientSettings']));
const table = await run(await pythonWith('confluent-kafka'), ['-c', SHOW_PROPERTIES]);
const librdkafka = [...new Set(table.match(/^[a-z][\w.]+(?= +\|)/gm))].sort();
writeFileSync(
  'shared/client-config/generated/keys.json',
  `${JSON.stringify({ java, librdkafka }, null, 1)}\n`,
);
