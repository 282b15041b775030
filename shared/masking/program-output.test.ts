import { expect, test } from 'vitest';
import { maskOutput, secretsIn, secretsInEnvironment } from './program-output.ts';

test.each([
  ['sasl.password=hunter2 next', 'sasl.password=******** next'],
  ['required username="al" password="a \\" b";', 'required username="al" password="********";'],
  ["{'sasl_plain_password': 'hunter 2', 'a': 1}", "{'sasl_plain_password': '********', 'a': 1}"],
  ['{"jaas":"password=\\"hunter2\\";"}', '{"jaas":"password=\\"********\\";"}'],
  ['  client-secret: hunter2\nnext', '  client-secret: ********\nnext'],
  ['> node app.js --password hunter2 --fast', '> node app.js --password ******** --fast'],
  ['GET https://al:hunter2@registry/', 'GET https://al:********@registry/'],
  ['got eyJhbGciOiJub25lIn0.eyJzdWIiOiJhbCJ9. back', 'got ******** back'],
  ['-----BEGIN PRIVATE KEY-----\nMIIE\n-----END', '-----BEGIN PRIVATE KEY-----********-----END'],
])('masks %s', (text, masked) => expect(maskOutput(text, [])).toBe(masked));

test.each([
  'ssl.key.password = null',
  'ssl.truststore.password = [hidden]',
  'Authentication failed: Invalid username or password',
  'Invalid token: it expired an hour ago',
  'sasl.oauthbearer.token.endpoint.url = https://login:8443/token',
])('leaves %s', (text) => expect(maskOutput(text, [])).toBe(text));

test('masks the secrets of the command line and the environment wherever they are printed', () => {
  const known = [
    ...secretsIn(`DB_PASS=first-one java -Dx='sasl.password=second-one' App`),
    ...secretsInEnvironment({ KAFKA_PASSWORD: 'third one', JAAS: 'password="fourth";', PWD: '/home/al' }),
  ];
  expect(maskOutput('first-one, second-one, third one, fourth in /home/al', known)).toBe(
    '********, ********, ********, ******** in /home/al',
  );
});
