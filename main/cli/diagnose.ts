import { jsonLine } from '../../shared/describe/json.ts';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import { EXIT } from './exit.ts';
import { closingWords, findingLines } from './finding-lines.ts';
import { loadCapture } from './load.ts';
import { print, printMessage } from './output.ts';

export async function diagnoseFile(file: string, json: boolean): Promise<void> {
  const diagnosis = diagnose((await loadCapture(file)).diagnoser);
  if (diagnosis.findings.some(({ severity }) => severity === 'error')) process.exitCode = EXIT.found;
  await print(diagnosis.findings.flatMap((finding) => findingLines(finding, json)));
  if (json) await print(diagnosis.blindSpots.map((spot) => jsonLine({ type: 'blind-spot', ...spot })));
  if (json) closingWords(diagnosis).forEach(printMessage);
  else await print(closingWords(diagnosis));
}
