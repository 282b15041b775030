import { expect, test } from 'vitest';
import {
  brokerSetting,
  flagsToLabels,
  kaftapOption,
  kaftapSwitches,
  phrase,
  phrases,
  settingsIn,
  toPhrase,
  withFlags,
  withLabels,
} from './phrase.ts';

test.for([
  [
    phrase`Put the CA in Kaftap's ${kaftapOption('ca')}.`,
    "Put the CA in Kaftap's `--ca`.",
    "Put the CA in Kaftap's “Trusted CA”.",
  ],
  [
    phrase`Use ${kaftapSwitches('tls', 'listenTls')}, or ${kaftapOption('routes', 'a:1=HOST:PORT')}.`,
    'Use `--tls --listen-tls`, or `--route a:1=HOST:PORT`.',
    'Use “TLS to the broker” and “TLS to clients”, or `a:1=HOST:PORT` under “Routes”.',
  ],
])('the terminal names an option by its flag, and the window by its label: %#', ([text, flags, labels]) => {
  expect(withFlags(text)).toBe(flags);
  expect(withLabels(text)).toBe(labels);
});

test('text that only looks like a flag is no setting', () => {
  const text = 'User “--ca” ran `curl --cert x` with `--env-file`.';
  expect(settingsIn(toPhrase(text))).toEqual([]);
  expect(withLabels(text)).toBe(text);
});

test('settings keep their owner and value', () => {
  const fix = phrases(
    phrase`Set ${brokerSetting('listeners')}.`,
    false,
    phrase`Or drop ${kaftapOption('tls', false)}.`,
  );
  expect(withFlags(fix)).toBe('Set `listeners`. Or drop `--tls`.');
  expect(settingsIn(fix)).toEqual([
    { owner: 'broker', name: 'listeners' },
    { owner: 'kaftap', name: 'tls', value: false },
  ]);
});

test('flags in stored text become labels, but not inside a command line', () => {
  expect(flagsToLabels('Raise it with --max-size. Use `--tls --listen-tls`.')).toBe(
    'Raise it with “Size limit”. Use “TLS to the broker” and “TLS to clients”.',
  );
  expect(flagsToLabels('Add the key log (`--keylog`).')).toBe('Add the key log (“Add a key log…”).');
  const others = 'Use `kaftap run --target HOST:PORT -- COMMAND`, or `--env-file`.';
  expect(flagsToLabels(others)).toBe(others);
});
