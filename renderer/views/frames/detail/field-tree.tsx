// biome-ignore-all lint/a11y/useFocusableInteractive: the tree holds the focus, by aria-activedescendant
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the tree reads the keys

import { ChevronDown, ChevronRight, Copy, ListFilter } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useMemo } from 'react';
import type { FieldNode, FrameForm } from '../../../../shared/describe/frame-detail.ts';
import { counted, printable } from '../../../../shared/format.ts';
import { pointBelow } from '../../../components/filter/filter-by-this.ts';
import { copyText } from '../../../state/messages.ts';
import { Button } from '../../../ui/button.tsx';
import { takeCopyKey } from '../../../ui/keys.tsx';
import { Placeholder } from '../../../ui/placeholder.tsx';
import { indexAfterKey } from '../../../ui/scroll-geometry.ts';
import { useVirtualRows, VirtualScroller } from '../../../ui/virtual-rows.tsx';
import { offerFieldFilters } from './field-filters.ts';
import { openAtFirst, type TreeLine, treeLines } from './field-nodes.ts';
import { FieldValue } from './field-value.tsx';
import { selectField, setOpen, useDetail } from './store.ts';

const LINE_HEIGHT = 22;
const INDENT = 14;

function Line(props: { line: TreeLine; index: number; selected: boolean; form: FrameForm }): ReactNode {
  const { node, depth, open, position, siblings } = props.line;
  const hovered = useDetail((state) => state.hovered?.path === node.path);
  return (
    <div
      id={`field-${props.index}`}
      role="treeitem"
      className="tree-line"
      style={{ height: LINE_HEIGHT, paddingLeft: 8 + depth * INDENT }}
      aria-level={depth + 1}
      aria-posinset={position}
      aria-setsize={siblings}
      aria-expanded={open}
      aria-selected={props.selected}
      data-hovered={hovered}
      onMouseEnter={() => useDetail.setState({ hovered: node })}
      onContextMenu={(event) => {
        event.preventDefault();
        selectField([node]);
        void offerFieldFilters(node.path, event);
      }}
      onClick={({ target }) => {
        const onArrow = target instanceof Element && target.closest('.tree-arrow') !== null;
        // A first click on an open node only selects it, to show its bytes.
        if (open !== undefined && (onArrow || !open || props.selected)) setOpen([node.path], !open);
        selectField([node]);
      }}
    >
      <span className="tree-arrow">{open !== undefined && (open ? <ChevronDown /> : <ChevronRight />)}</span>
      <span className="tree-name clipped">{printable(node.name)}</span>{' '}
      <span className="tree-value clipped">
        <FieldValue node={node} form={props.form} />
      </span>
    </div>
  );
}

/** The selected field in full, as a line of the tree cuts a long value short. */
function SelectedField({ node, form }: { node: FieldNode; form: FrameForm }): ReactNode {
  return (
    <section className="selected-field mono" aria-label="Selected field">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <div tabIndex={0}>
        <p className="muted">
          {printable(node.path)} · {node.type} · {counted(node.end - node.start, 'byte')} at {node.start}
        </p>
        <FieldValue node={node} form={form} />
      </div>
      <Button
        look="quiet"
        aria-label="Filter by this field"
        title="Filter by this field"
        onClick={({ currentTarget }) => offerFieldFilters(node.path, pointBelow(currentTarget))}
      >
        <ListFilter />
      </Button>
      <Button
        look="quiet"
        aria-label="Copy the value"
        title="Copy the value"
        onClick={() => copyText(node.value, 'the value')}
      >
        <Copy />
      </Button>
    </section>
  );
}

export function FieldTree({ view, form }: { view: { fields: FieldNode[] }; form: FrameForm }): ReactNode {
  const opened = useDetail((state) => state.opened);
  const path = useDetail((state) => state.path);
  const openFirst = useMemo(() => openAtFirst(view.fields), [view.fields]);
  const lines = useMemo(
    () => treeLines(view.fields, (each) => opened.get(each) ?? openFirst.has(each)),
    [view.fields, opened, openFirst],
  );
  const selected = useMemo(() => lines.findIndex(({ node }) => node.path === path), [lines, path]);
  const rows = useVirtualRows({ count: lines.length, rowHeight: LINE_HEIGHT });
  const { reveal, pageRows } = rows;
  useEffect(() => {
    if (selected >= 0 && pageRows > 0) reveal(selected);
  }, [selected, reveal, pageRows]);

  const current = lines[selected];
  const onKeyDown = (event: KeyboardEvent): void => {
    if (current && takeCopyKey(event)) void copyText(current.node.value, 'the value');
    let next = lines[indexAfterKey(event.key, selected, lines.length, pageRows) ?? -1];
    if (current && (event.key === 'ArrowLeft' || event.key === 'ArrowRight')) {
      const opening = event.key === 'ArrowRight';
      if (current.open === !opening) setOpen([current.node.path], opening);
      else if (!opening) next = current.parent;
      else if (current.open) next = lines[selected + 1];
    }
    if (!next) return;
    event.preventDefault();
    selectField([next.node]);
  };

  return (
    <>
      {lines.length === 0 && <Placeholder title="No fields could be read" />}
      <VirtualScroller
        rows={rows}
        role="tree"
        className="field-tree mono"
        aria-label="Fields"
        aria-activedescendant={rows.indexes.includes(selected) ? `field-${selected}` : undefined}
        hidden={lines.length === 0}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onMouseLeave={() => useDetail.setState({ hovered: null })}
      >
        {rows.indexes.map((index) => {
          const line = lines[index];
          return (
            line && <Line key={index} line={line} index={index} selected={index === selected} form={form} />
          );
        })}
      </VirtualScroller>
      {current && <SelectedField node={current.node} form={form} />}
    </>
  );
}
