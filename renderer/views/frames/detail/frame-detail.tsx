import { GitCompareArrows, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import type { FrameDetail } from '../../../../shared/describe/frame-detail.ts';
import { tokenFields } from '../../../../shared/diagnosis/handshake/token-fields.ts';
import { counted, formatDuration, printable } from '../../../../shared/format.ts';
import { useCapture } from '../../../state/capture.ts';
import { compareFrames, useDiff } from '../../../state/diff.ts';
import { makeThisFail } from '../../../state/faults.ts';
import { selectRow } from '../../../state/selection.ts';
import { Button } from '../../../ui/button.tsx';
import { ExplainedFields } from '../../../ui/explained-fields.tsx';
import { FieldError } from '../../../ui/field.tsx';
import { commandHint } from '../../../ui/keys.tsx';
import { RowBadges, rowTitle } from '../../../ui/row-labels.tsx';
import { Split } from '../../../ui/split.tsx';
import { Tabs } from '../../../ui/tabs.tsx';
import { formatClock } from '../../../ui/text.ts';
import { ChangeList } from './change-list.tsx';
import { ConnectionLink } from './connection-link.tsx';
import { CopyButtons } from './copy-buttons.tsx';
import { HexView } from './hex-view.tsx';
import { DETAIL_SECTIONS, type DetailSection, type SectionProps } from './sections.ts';
import { type DetailTab, useDetail } from './store.ts';

/** For the selected frame, whose id this is. */
function FrameActions({ id }: { id: number }): ReactNode {
  const marked = useDiff((state) => state.marked);
  const takesFaults = useCapture(({ capture }) => !!capture?.faults);
  return (
    <div className="toolbar-end">
      {takesFaults && (
        <Button look="quiet" title={commandHint(makeThisFail)} onClick={makeThisFail.run}>
          <Zap /> Make this fail
        </Button>
      )}
      <Button look="quiet" title={commandHint(compareFrames)} onClick={compareFrames.run}>
        <GitCompareArrows />{' '}
        {marked === null ? 'Compare' : marked === id ? 'Unmark' : `Compare with frame ${marked}`}
      </Button>
    </div>
  );
}

const TABS: { id: DetailTab; title: string }[] = [
  { id: 'received', title: 'From broker' },
  { id: 'forwarded', title: 'To client' },
  { id: 'changes', title: 'Changes' },
];

function Partner({ frame }: { frame: FrameDetail }): ReactNode {
  const { partner, direction, latency } = frame;
  if (!partner) return null;
  return (
    <p>
      {direction === 'request' ? 'Answered by ' : 'Answers '}
      <Button look="link" onClick={() => selectRow(partner.row)}>
        frame {partner.id}
      </Button>
      {latency !== null && ` after ${formatDuration(latency)}`}
    </p>
  );
}

function useSections(frame: FrameDetail): { sections: DetailSection[]; shown: DetailSection | undefined } {
  const chosen = useDetail((state) => state.section);
  const sections = DETAIL_SECTIONS.filter((section) => section.appliesTo(frame));
  return { sections, shown: sections.find(({ id }) => id === chosen) ?? sections[0] };
}

function Sections(props: SectionProps): ReactNode {
  const { sections, shown } = useSections(props.frame);
  if (!shown) return null;
  const { sasl, time } = props.frame;
  const onSelect = (section: string): void => useDetail.setState({ section });
  return (
    <div className="column">
      <div className="detail-heading section-title">
        {sections.length > 1 ? (
          <Tabs label="Sections" look="headings" tabs={sections} selected={shown.id} onSelect={onSelect} />
        ) : (
          shown.title
        )}
      </div>
      <shown.Component key={props.frame.row} {...props} />
      {sasl && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
        <section className="token-fields" aria-label="In the token" tabIndex={0}>
          <ExplainedFields title="In the token" fields={tokenFields(sasl, time, undefined)} />
        </section>
      )}
    </div>
  );
}

function Bytes(props: SectionProps): ReactNode {
  const { frame, form, view } = props;
  return (
    <div className="column">
      <div className="detail-heading">
        <span className="section-title">Bytes</span>
        {form === 'received' && frame.masks.length > 0 && <span className="tone-masked">•• masked</span>}
        {form === 'received' && view.length < frame.size && (
          <span className="tone-warning">{counted(view.length, 'byte')} kept</span>
        )}
      </div>
      <HexView key={`${frame.row} ${form}`} {...props} />
    </div>
  );
}

export function FrameDetails({ frame }: { frame: FrameDetail }): ReactNode {
  const chosen = useDetail((state) => state.tab);
  const hidesBytes = useSections(frame).shown?.hidesBytes;
  const tab = frame.forwarded ? chosen : 'received';
  const shown: SectionProps =
    tab === 'forwarded' && frame.forwarded
      ? { frame, form: 'forwarded', view: frame.forwarded }
      : { frame, form: 'received', view: frame.received };
  return (
    <>
      <div className="detail-header">
        <div className="detail-title">
          <h2>
            {printable(rowTitle(frame))} {frame.direction}
          </h2>
          <CopyButtons hasBytes />
        </div>
        <div className="muted">
          <p>
            Frame {frame.id} of <ConnectionLink connection={frame.connection} /> ·{' '}
            {counted(frame.size, 'byte')} · {formatClock(frame.time)}
          </p>
          <Partner frame={frame} />
        </div>
        <div className="detail-badges">
          <RowBadges row={frame} />
          <FrameActions id={frame.id} />
        </div>
        {frame.problem && <FieldError message={frame.problem} />}
        {frame.forwarded && (
          <Tabs
            label="Form of the frame"
            look="buttons"
            tabs={TABS}
            selected={tab}
            onSelect={(id) => useDetail.setState({ tab: id, byte: null })}
          />
        )}
      </div>
      {tab === 'changes' ? (
        <ChangeList frame={frame} />
      ) : (
        <Split
          id="detail"
          label="Resize the bytes"
          orientation="vertical"
          first={{ content: <Sections {...shown} />, minSize: 120 }}
          second={{ content: !hidesBytes && <Bytes {...shown} />, defaultSize: '34%', minSize: 60 }}
        />
      )}
    </>
  );
}
