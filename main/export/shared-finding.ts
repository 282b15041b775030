import type { FindingPlace, SharedFinding } from '../../shared/api/export.ts';
import { diagnose, findingsOn } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import type { Finding } from '../../shared/diagnosis/findings.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Capture } from '../capture/capture.ts';
import { type ExportContext, withCopy } from './copy.ts';
import { EXPORT_NOTICES, Redactor } from './redactor.ts';
import { RowSelection } from './selection.ts';

/** A check's finding is about its own connections alone, and so may not be among the capture's. */
function findingAt(capture: Capture, { rule, connections, frames }: FindingPlace): Finding | undefined {
  const histories = connections.flatMap((id) => capture.history(id) ?? []);
  return [...diagnose(capture.diagnoser).findings, ...findingsOn(capture.diagnoser, histories)].find(
    (finding) =>
      finding.rule === rule && finding.connections[0] === connections[0] && finding.frames[0] === frames[0],
  );
}

/**
 * The finding, diagnosed again from traffic with shortened user names, as for a report. Null if no name needs
 * shortening.
 */
export async function shareFinding(
  capture: Capture,
  place: FindingPlace,
  context: ExportContext,
): Promise<SharedFinding | null> {
  const selection = await RowSelection.choose(capture, {}, context.signal);
  const redactor = await Redactor.prepare(selection, { anonymize: false }, context.signal);
  if (!redactor.changesNames) return null;
  const finding = await withCopy(selection, { ...context, redactor }, (copy) => findingAt(copy, place));
  if (!finding) throw new UserError('The finding has changed, so nothing was copied. Try again.');
  return { finding, note: EXPORT_NOTICES['export-users-shortened'] };
}
