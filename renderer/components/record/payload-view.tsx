import { Copy } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import { create } from 'zustand';
import { counted, formatBytes } from '../../../shared/format.ts';
import { decoded } from '../../../shared/payloads/decoded.ts';
import type { PayloadPlace, PayloadSummary } from '../../../shared/records/record-lines.ts';
import { engine } from '../../state/engine/connection.ts';
import { copyText } from '../../state/messages.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Button } from '../../ui/button.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { PayloadBadges, PayloadProblem } from '../formats/payload-notes.tsx';

interface PayloadProps<Summary> {
  title: string;
  /** The frame, the record's line in it, and the payload's place in the record. */
  row: number;
  line: number;
  place: PayloadPlace;
  payload: Summary;
}

/** By title. A format that the user picked holds from record to record, wherever it is on offer. */
const usePicked = create<Record<string, string>>(() => ({}));

function Content({ title, row, line, place, payload }: PayloadProps<PayloadSummary>): ReactNode {
  const { length, shownLength, formats } = payload;
  const picked = usePicked((state) => state[title]);
  const format = (picked && formats.includes(picked) ? picked : formats[0]) ?? '';
  // What is decoded comes from all of the bytes.
  const cut = shownLength < length && format !== decoded.title;
  const answer = useAnswer(
    useCallback(() => engine.payloadText(row, line, place, format), [row, line, place, format]),
  );
  const text = answer.state === 'ready' ? answer.value : null;
  const what = cut ? `the first ${formatBytes(shownLength)}` : counted(length, 'byte');
  return (
    <>
      <header>
        <h3>{title}</h3>
        <span className="muted">{formatBytes(length)}</span>
        <PayloadBadges payload={payload} />
        <Tabs
          label={`Form of ${title}`}
          look="headings"
          tabs={formats.map((id) => ({ id, title: id }))}
          selected={format}
          onSelect={(id) => usePicked.setState({ [title]: id })}
        />
        <Button
          look="quiet"
          aria-label={`Copy ${title}`}
          title="Copy"
          onClick={() => text && copyText(text.copied, what)}
        >
          <Copy />
        </Button>
      </header>
      <PayloadProblem payload={payload} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <pre className="mono" tabIndex={0}>
        {answer.state === 'failed' ? answer.message : text?.shown}
      </pre>
      {cut && (
        <p className="tone-warning">
          Only {what} are shown. <code>kaftap show --records --json</code> prints all.
        </p>
      )}
    </>
  );
}

export function PayloadView(props: PayloadProps<PayloadSummary | null>): ReactNode {
  const { title, payload } = props;
  return (
    <div className="payload">
      {payload?.length || payload?.decoded ? (
        <Content {...props} payload={payload} />
      ) : (
        <header>
          <h3>{title}</h3> <span className="muted">{payload ? 'empty' : 'null'}</span>
        </header>
      )}
    </div>
  );
}
