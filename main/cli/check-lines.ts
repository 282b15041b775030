// A check's report as lines of output.
import type { CheckReport, CheckStage } from '../../shared/api/check.ts';
import { stageFacts } from '../../shared/api/stage-facts.ts';
import { type ConfigProblem, problemText } from '../../shared/client-config/settings.ts';
import { jsonLine } from '../../shared/describe/json.ts';
import { printable } from '../../shared/format.ts';
import { findingLines } from './finding-lines.ts';
import { type Style, styled } from './output.ts';

const MARKS: Record<CheckStage['state'], [Style, string]> = {
  passed: ['green', 'ok  '],
  warning: ['yellow', 'warn'],
  failed: ['red', 'FAIL'],
  skipped: ['dim', '-   '],
};
const TITLE_WIDTH = 14;
const INDENT = ' '.repeat(TITLE_WIDTH + 6);
const FACTS_WIDTH = 90;

/** As many facts to a line as fit. */
function flowed(facts: string[]): string[] {
  const lines: string[] = [];
  for (const fact of facts) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + fact.length < FACTS_WIDTH)
      lines[lines.length - 1] = `${last};  ${fact}`;
    else lines.push(fact);
  }
  return lines.map((line) => INDENT + styled('dim', line));
}

export function stageLines(stage: CheckStage, problems: readonly ConfigProblem[], json: boolean): string[] {
  const own = stage.stage === 'config' ? problems : [];
  if (json)
    return [{ type: 'stage', ...stage }, ...own.map((problem) => ({ type: 'problem', ...problem }))].map(
      jsonLine,
    );
  return [
    `${styled(...MARKS[stage.state])}  ${stage.title.padEnd(TITLE_WIDTH)}${stage.summary}`,
    ...flowed(stageFacts(stage).map(({ name, value }) => printable(`${name}: ${value}`))),
    ...own.map(
      (problem) =>
        `${INDENT}${styled(problem.severity === 'error' ? 'red' : 'yellow', problem.severity)}: ${printable(problemText(problem))}`,
    ),
  ];
}

export function verdictLines({ findings, verdict }: CheckReport, json: boolean): string[] {
  const found = findings.flatMap((finding) => findingLines(finding, json));
  if (json) return [...found, jsonLine({ type: 'verdict', ...verdict })];
  return [
    '',
    ...found,
    `${verdict?.ok ? styled('green', 'PASSED') : styled('red', 'FAILED')} ${verdict?.summary}`,
  ];
}
