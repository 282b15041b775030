// How one check is shared out among a file's distinct clients, and how their verdicts add up.
import { extname } from 'node:path';
import type { CheckOptions, CheckReport } from '../../shared/api/check.ts';
import { listed, printable } from '../../shared/format.ts';
import type { ImportedConfig } from './import-config.ts';

type Actions = Pick<CheckOptions, 'topic' | 'group' | 'produce'>;

export interface ClientResult {
  sections: string[];
  /** Absent if it was not tried. */
  report?: CheckReport;
}

/** One client writes the record, and the consumers read. A worker or an admin client may have no right to the topic. */
export function actionsFor(
  config: ImportedConfig,
  all: ImportedConfig[],
  { topic, group, produce }: Actions,
): Actions {
  const writer = all.find(({ roles }) => roles.includes('producer')) ?? all[0];
  const consumers = all.filter(({ roles }) => roles.includes('consumer'));
  const writes = produce && config === writer;
  const reads = consumers.length === 0 || consumers.includes(config);
  return { topic: writes || reads ? topic : undefined, group: reads ? group : undefined, produce: writes };
}

export function wasRefused({ stages }: CheckReport): boolean {
  return stages.some(
    ({ stage, state, error }) =>
      state === 'failed' &&
      (stage === 'credentials' || stage === 'token' || error?.name === 'SASL_AUTHENTICATION_FAILED'),
  );
}

/** `a.kaftap`, `a-2.kaftap` and so on. */
export function numberedPath(path: string, index: number): string {
  const extension = extname(path);
  return index === 0 ? path : `${path.slice(0, path.length - extension.length)}-${index + 1}${extension}`;
}

export function overallVerdict(results: ClientResult[]): NonNullable<CheckReport['verdict']> {
  const sentence = (opening: string, outcome: boolean | undefined): string[] => {
    const names = results.flatMap(({ sections, report }) =>
      report?.verdict?.ok === outcome ? sections : [],
    );
    return names.length > 0 ? [`${opening}: ${printable(listed(names, 10))}.`] : [];
  };
  const unjudged = [
    ...new Set(
      results.flatMap(({ report }) => report?.problems.flatMap(({ setting }) => setting ?? []) ?? []),
    ),
  ];
  const summary = [
    ...sentence('Clients that fail', false),
    ...sentence('Clients that pass', true),
    ...sentence('Not tried, as the check stopped there', undefined),
    ...(unjudged.length > 0 ? [`Kaftap cannot judge ${printable(listed(unjudged, 10))}.`] : []),
  ].join(' ');
  return { ok: results.every(({ report }) => report?.verdict?.ok), summary };
}
