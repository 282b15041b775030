import type { Capture } from '../capture/capture.ts';
import { loadCapture } from './load.ts';
import { print, tell } from './output.ts';
import { headerLine, openingLines, rowLines } from './row-lines.ts';

export interface ShowFlags {
  json?: boolean;
}

function* lines(capture: Capture, json: boolean): Generator<string> {
  if (!json) yield headerLine();
  for (let row = 0; row < capture.index.rows; row++) {
    yield* openingLines(capture, row, json);
    yield* rowLines(capture, row, json);
  }
}

export async function show(file: string, { json = false }: ShowFlags): Promise<void> {
  const capture = await loadCapture(file);
  if (capture.index.rows === 0) tell('The capture holds no traffic.');
  else await print(lines(capture, json));
}
