import { jsonLine } from '../../shared/describe/json.ts';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import { EXIT } from './exit.ts';
import { closingWords } from './finding-lines.ts';
import type { PipeFlags } from './flags.ts';
import { type GateFlags, gateLine, judgeGates, requireGates } from './gates.ts';
import { LiveFindings } from './live-findings.ts';
import { loadCapture } from './load.ts';
import { print, printMessage } from './output.ts';

export interface DiagnoseFlags extends GateFlags, PipeFlags {
  json?: boolean;
}

export async function diagnoseFile(file: string, flags: DiagnoseFlags): Promise<void> {
  const { json = false } = flags;
  requireGates(flags);
  const live = new LiveFindings(json);
  const capture = await loadCapture(file, flags, {
    findingsOnly: !flags.expect?.length && !flags.forbid?.length,
    whileLive: ({ diagnoser }) => print(live.lines(diagnose(diagnoser).findings)),
  });
  const diagnosis = diagnose(capture.diagnoser);
  const gates = judgeGates(capture, diagnosis, flags);
  if (gates.some(({ passed }) => !passed)) process.exitCode = EXIT.found;
  if (diagnosis.findings.some(({ severity }) => severity === 'error')) process.exitCode = EXIT.found;
  await print(live.lastLines(diagnosis.findings));
  if (json) await print(diagnosis.blindSpots.map((spot) => jsonLine({ type: 'blind-spot', ...spot })));
  if (json) closingWords(diagnosis).forEach(printMessage);
  else await print(closingWords(diagnosis));
  await print(gates.map((gate) => gateLine(gate, json)));
}
