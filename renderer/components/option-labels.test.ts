import { expect, test } from 'vitest';
import { optionLabels } from './option-labels.ts';

test.for([
  ["Put the CA in Kaftap's `--ca`.", ['Trusted CA']],
  [
    'Use `--tls --listen-tls`, or `--route a:1=HOST:PORT`.',
    ['TLS to the broker', 'TLS to clients', 'Routes'],
  ],
  ['User “--ca” ran `curl --cert x` with `--env-file`.', []],
])('%s', ([fix, labels]) => {
  expect(optionLabels(fix).map(([, label]) => label)).toEqual(labels);
});
