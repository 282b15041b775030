// Real clients on Kafka 4.4.0. `fixtures/cases/README.md` explains the expectations.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { openCapture } from '../../../main/testing/captures.ts';
import { diagnose } from './diagnose.ts';

const CASES = fileURLToPath(new URL('../../../fixtures/cases/', import.meta.url));
const EXPECTED = JSON.parse(readFileSync(join(CASES, 'expected.json'), 'utf8'));

test.for(readdirSync(CASES).filter((name) => name.endsWith('.kaftap')))('%s', async (name) => {
  const { rules, notRules = [], says = '', optional, errors } = EXPECTED[name.replace('.kaftap', '')];
  const { findings, seen } = diagnose((await openCapture(join(CASES, name))).diagnoser);
  const wanted = findings.filter(({ rule }) => rules.includes(rule));
  const others = findings.filter(({ rule }) => !rules.includes(rule));
  const isError = ({ severity }) => severity === 'error';

  expect(JSON.stringify(findings)).not.toContain('[object Object]');
  expect(rules.length === 0 ? others : others.filter(isError)).toEqual([]);
  expect(findings.filter(({ rule }) => notRules.includes(rule))).toEqual([]);
  if (rules.length === 0) expect(seen.join()).not.toContain('pinned');
  if (errors === false) expect(findings.filter(isError)).toEqual([]);
  if (rules.length === 0 || optional) return;
  expect(wanted).not.toEqual([]);
  expect(wanted.map(({ summary, evidence, fix }) => `${summary} ${evidence} ${fix}`).join()).toContain(says);
});
