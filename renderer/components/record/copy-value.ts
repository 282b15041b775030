import type { RecordPlace } from '../../../shared/api/record-list.ts';
import { engine } from '../../state/engine/connection.ts';
import { copyText, showNote } from '../../state/messages.ts';

export async function copyValue({ row, line }: RecordPlace): Promise<void> {
  const detail = await engine.recordDetail(row, line);
  const value = detail?.kind === 'record' ? detail.value : null;
  const [format] = value?.formats ?? [];
  const text = format && (await engine.payloadText(row, line, 'value', format));
  if (!value || !text) return showNote('This record has no value');
  const whole = value.decoded || value.shownLength === value.length;
  await copyText(text.copied, whole ? 'the value' : 'the start of the value');
}
