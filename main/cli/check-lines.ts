// A check's report as lines of output.
import type { CheckPlan, CheckReport, CheckStage } from '../../shared/api/check.ts';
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
    return [
      { type: 'stage', ...stage, summaryPhrase: undefined },
      ...own.map((problem) => ({ type: 'problem', ...problem })),
    ].map(jsonLine);
  return [
    `${styled(...MARKS[stage.state])}  ${stage.title.padEnd(TITLE_WIDTH)}${stage.summary}`,
    ...flowed(stageFacts(stage).map(({ name, value }) => printable(`${name}: ${value}`))),
    ...own.map(
      (problem) =>
        `${INDENT}${styled(problem.severity === 'error' ? 'red' : 'yellow', problem.severity)}: ${printable(problemText(problem))}`,
    ),
  ];
}

/** With `sections`, the verdict is that of one client among several. */
export function verdictLines(
  { findings, verdict }: Pick<CheckReport, 'findings' | 'verdict'>,
  json: boolean,
  sections?: string[],
): string[] {
  const found = findings.flatMap((finding) => findingLines(finding, json));
  if (json)
    return [...found, jsonLine({ type: sections ? 'client-verdict' : 'verdict', sections, ...verdict })];
  const word = verdict?.ok ? 'PASSED' : 'FAILED';
  const mark = styled(verdict?.ok ? 'green' : 'red', sections ? `This client ${word.toLowerCase()}.` : word);
  return ['', ...found, `${mark} ${verdict?.summary}`];
}

export function clientListLines(plans: readonly CheckPlan[], json: boolean): string[] {
  const clients = plans.map(({ config, proxy, login }) => ({
    sections: config?.sections ?? [],
    target: proxy.target,
    mechanism: login?.mechanism,
  }));
  if (json) return [jsonLine({ type: 'clients', clients })];
  return [
    `The file describes ${clients.length} distinct clients. --section picks one.`,
    ...clients.map(({ sections, target, mechanism }) =>
      printable(`  ${sections.join(', ')}: ${target}${mechanism ? `, ${mechanism}` : ''}`),
    ),
  ];
}

export function clientHeadingLines(sections: string[], json: boolean): string[] {
  return json
    ? [jsonLine({ type: 'client', sections })]
    : ['', styled('bold', printable(sections.join(', ')))];
}
