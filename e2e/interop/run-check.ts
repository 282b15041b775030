// Runs `kaftap check` for the tests of it.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { runKaftap, showCapture } from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { lab } from './fixtures.ts';

export const WRONG = 'not-the-secret';
const SECRETS = new RegExp(
  `-lab-secret|${lab.certificates.password}|${WRONG}|eyJ[\\w-]+\\.eyJ|X-Amz-Signature`,
);

export const folder = mkdtempSync(join(tmpdir(), 'kaftap-check-'));
afterAll(() => rmSync(folder, { recursive: true }));

export function file(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

type Line = Record<string, unknown>;

interface Checked {
  code: number | null;
  stderr: string;
  verdict: unknown;
  stages: Line[];
  stage(id: string): Line | undefined;
  failed: unknown[];
  rules: unknown[];
  findings: Line[];
  problems: unknown[];
  requests(): Promise<Line[]>;
}

/** Runs a check, and fails if its output or capture holds a secret. */
export async function check(args: string[], env: Record<string, string> = {}): Promise<Checked> {
  const capture = join(folder, uniqueName('capture'));
  const { code, stdout, stderr } = await runKaftap(['check', '--json', '--write', capture, ...args], {
    env: { AWS_EC2_METADATA_DISABLED: 'true', ...env },
  });
  expect(stdout + stderr + (existsSync(capture) ? readFileSync(capture, 'latin1') : '')).not.toMatch(SECRETS);
  const lines = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const of = (type: string): Line[] => lines.filter((line) => line.type === type);
  const stages = of('stage');
  return {
    code,
    stderr,
    verdict: of('verdict')[0]?.summary,
    stages,
    stage: (id) => stages.find(({ stage }) => stage === id),
    failed: stages.filter(({ state }) => state === 'failed').map(({ stage }) => stage),
    rules: of('finding').map(({ rule }) => rule),
    findings: of('finding'),
    problems: of('problem').map(({ rule }) => rule),
    requests: async () =>
      (await showCapture(capture)).frames.filter(({ direction }) => direction === 'request'),
  };
}

export const PASSED = { code: 0, failed: [], rules: [] };
export const at = (listener: Parameters<typeof lab.address>[0]): string[] => [
  '--target',
  lab.address(listener),
];
export const loginsIn = (requests: Line[]): number =>
  requests.filter(({ api }) => api === 'SaslHandshake').length;
