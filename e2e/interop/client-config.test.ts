// Holds the configuration readers to the clients' own.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { readJaas } from '../../shared/client-config/jaas.ts';
import { javaTrim, readJavaProperties } from '../../shared/client-config/java-properties.ts';
import { readConfig } from '../../shared/client-config/read-config.ts';
import { Problems } from '../../shared/client-config/settings.ts';
import { compileJava, QUICK_JVM } from '../lab/java.ts';
import { run, startProcess } from '../lab/processes.ts';

const folder = mkdtempSync(join(tmpdir(), 'kaftap-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(text, index) {
  const path = join(folder, String(index));
  writeFileSync(path, text);
  return path;
}
const pieces = (list, maxLength) =>
  fc.array(fc.constantFrom(...list), { maxLength }).map((all) => all.join(''));

test('properties and JAAS values are read as Kafka reads them', async () => {
  const any = [
    ...'ab1 \t=:#!\\\\"\'/*;-._$ä€\n\n\r',
    '\r\n',
    '\\\n',
    '\\\r\n',
    '\\u00e4',
    '\\n',
    '\\\\',
    '\\\\1',
    '\ufeff',
  ];
  const value = pieces(any, 5);
  const jaas = fc
    .tuple(value, value, fc.constantFrom('"', '"', "'", ''), fc.constantFrom(';', ';', ' ;  ', ''))
    .map(
      ([user, password, quote, end]) =>
        `sasl.jaas.config=a.Module required \\\n username=${quote}${user}${quote} password=${quote}${password}${quote}${end}\n`,
    );
  const files = fc.sample(fc.oneof(pieces(any, 30), jaas, jaas), { seed: 4, numRuns: 1500 }).map(saved);
  const classPath = await compileJava(new URL('../lab/oracle/ClientSettings.java', import.meta.url));
  const output = await run('java', [...QUICK_JVM, '-cp', classPath, 'ClientSettings', ...files]);
  const readings = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(readings.filter((reading) => reading.jaas).length).toBeGreaterThan(150);

  for (const [index, theirs] of readings.entries()) {
    const bytes = readFileSync(files[index]);
    const about = JSON.stringify(bytes.toString());
    const properties = Object.fromEntries(
      readJavaProperties(bytes, new Problems()).map(({ key, value }) => [key, value]),
    );
    // A lone backslash at the end of a file gives Java an empty key, which no client reads.
    expect({ ...properties, '': '' }, about).toEqual({ ...theirs.properties, '': '' });
    const { entry, fault } = readJaas(javaTrim(properties['sasl.jaas.config'] ?? ''));
    const ours = fault ? undefined : { module: entry.module, options: Object.fromEntries(entry.options) };
    expect(ours, about).toEqual(theirs.jaas);
  }
});

const KCAT = 'security.protocol=sasl_plaintext\nsasl.mechanism=PLAIN\nsasl.username=orders\n';

test.each([
  `${KCAT}sasl.password=plain`,
  `${KCAT.replaceAll('\n', ' \r\n')}sasl.password=  two words \t\r\n`,
  `${KCAT}  sasl.password="quoted" # note\n# sasl.password=other`,
  `${KCAT}sasl.password=pä€\\=a\\:b\\n=`,
  `${KCAT}sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="u" password="p w";`,
  `${KCAT}sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="u" password="p";`,
  `${KCAT}sasl.password=first\\\n  second`,
  `${KCAT}sasl.password = spaced`,
  `${KCAT}sasl.password=a\nsasl.pasword=b`,
  `\ufeff${KCAT}sasl.password=marked`,
  `\ufeff# comment\n${KCAT}sasl.password=marked`,
])('kcat and Kaftap agree on %j', async (text) => {
  const { code, stdout } = await startProcess('kcat', ['-F', saved(text, 'kcat'), '-X', 'dump']).ended;
  const { problems, login, secret } = readConfig('kcat.conf', Buffer.from(text), {});
  const dumped = (key) => new RegExp(`^${key} = (.*)$`, 'm').exec(stdout)?.[1];
  const ours = problems.some(({ severity }) => severity === 'error') ? 'refused' : [login.user, secret];
  expect(ours).toEqual(code === 0 ? [dumped('sasl.username'), dumped('sasl.password')] : 'refused');
});
