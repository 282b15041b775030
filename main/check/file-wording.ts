// What a check's result says of the file that it came from.
import type { CheckReport, ConfigNotes } from '../../shared/api/check.ts';
import { phraseWithFileKeys } from '../../shared/config-files/file-keys.ts';
import type { Finding } from '../../shared/diagnosis/findings.ts';
import { listed, printable } from '../../shared/format.ts';
import { withFlags } from '../../shared/options/phrase.ts';

type Verdict = NonNullable<CheckReport['verdict']>;

export function withFixInFile(finding: Finding, config: ConfigNotes | undefined): Finding {
  if (!config) return finding;
  const fixPhrase = phraseWithFileKeys(finding.fixPhrase, config.keys);
  return { ...finding, fixPhrase, fix: withFlags(fixPhrase) };
}

export function withUnchecked(verdict: Verdict, config: ConfigNotes | undefined): Verdict {
  if (!verdict.ok || !config?.unchecked?.length) return verdict;
  const [checked, others] = [config.sections, config.unchecked].map((names) => printable(listed(names, 6)));
  return {
    ok: true,
    summary: `This holds for ${checked} only; still to check: ${others}. ${verdict.summary}`,
  };
}
