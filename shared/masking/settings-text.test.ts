import { expect, test } from 'vitest';
import { request, response } from '../../main/testing/messages.ts';
import { runRelay } from '../../main/testing/run-relay.ts';
import { newTextScrubber } from '../anonymize/scrub-text.ts';
import { StandIns } from '../anonymize/stand-ins.ts';
import { decodeFrame } from '../capture/decode.ts';

const JAAS = 'listener.name.a.plain.sasl.jaas.config';
const MODULE = 'org.apache.kafka.common.security.plain.PlainLoginModule';
const ENDPOINT = 'sasl.oauthbearer.token.endpoint.url';

function altered(Name, Value, ErrorMessage = '') {
  const [asked, answered] = runRelay([
    ['client', request('IncrementalAlterConfigs', 1, { Resources: [{ Configs: [{ Name, Value }] }] })],
    ['broker', response('IncrementalAlterConfigs', 1, { Responses: [{ ErrorMessage }] })],
  ]).frames.map((frame) => decodeFrame(frame).body);
  return { value: asked.Resources[0].Configs[0].Value, error: answered.Responses[0].ErrorMessage };
}

test.each([
  'https://idp.example/token?client_secret=hunter2',
  'https://idp.example/token?code=hunter2',
  'https://idp.example/token#hunter2',
  'https://hunter2@idp.example/token',
  'https://me:hun/ter,2@idp.example/token',
])('masks %s in a public setting', (url) => {
  expect(altered(ENDPOINT, url).value).toBe('*'.repeat(url.length));
});

test.each([
  [ENDPOINT, 'https://idp.example/token'],
  ['advertised.listeners', 'A://one:9092,B://two:9093'],
  ['sasl.kerberos.principal.to.local.rules', 'RULE:[1:$1@$0](.*@EXAMPLE)s/@.*//'],
])('keeps a plain %s', (name, value) => {
  expect(altered(name, value).value).toBe(value);
});

test.each([
  [`${MODULE} required password=x pw;`, "Value not specified for key 'pw' in JAAS config", "'pw'"],
  [`${MODULE} hunter2;`, "Invalid login module control flag 'hunter2' in JAAS config", 'hunter2'],
  [`${MODULE} required user_a="two words";`, `${MODULE} cannot use two words as a password`, 'two words'],
  [`${MODULE} required user_a="abc";`, "Too weak: 'abc'", "'abc'"],
  ['https://idp.example/?key=hunter2&a=b', 'The key hunter2 was refused', 'hunter2'],
])('masks what an error quotes from inside %s', (value, message, secret) => {
  expect(altered(JAAS, value, message).error).toBe(message.replace(secret, '*'.repeat(secret.length)));
});

test('anonymizing masks a JAAS word that a stored capture still holds', () => {
  expect(newTextScrubber(new StandIns())("Value not specified for key 'hunter2' in JAAS config")).toBe(
    "Value not specified for key '*******' in JAAS config",
  );
});
