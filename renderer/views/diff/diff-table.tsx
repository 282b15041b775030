import { type ReactNode, useState } from 'react';
import type {
  Diff,
  DiffCell,
  DiffField,
  DiffHeading,
  DiffQuery,
  DiffState,
  DiffStep,
} from '../../../shared/diff/result.ts';
import { counted } from '../../../shared/format.ts';
import { useDiff } from '../../state/diff.ts';
import { showFrames } from '../../state/filter.ts';
import { selectRow } from '../../state/selection.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';

/** How many fields a step shows at first, so that one long list does not push the outcome off the screen. */
const FIELDS_AT_FIRST = 6;
/** Worth seeing even when they are equal. */
const ALWAYS_SHOWN = /^(Mechanism|User)$/;

const SIGNS: Record<DiffState, string> = { same: '=', different: '≠', ignored: '≈', unknown: '?' };
const OUTCOMES = { worked: 'Working', failed: 'Failing', undecided: 'Unfinished' } as const;
const TONES = { plain: '', ok: 'tone-ok', failed: 'tone-error', absent: 'muted' } as const;

function Sign({ state }: { state: DiffState }): ReactNode {
  return (
    <span className="diff-sign muted" role="img" aria-label={state} title={state}>
      {SIGNS[state]}
    </span>
  );
}

function showRow(row: number): void {
  selectRow(row);
  showFrames();
}

function Cell({
  cell,
  linked,
  children,
}: {
  cell: DiffCell;
  linked: boolean;
  children?: ReactNode;
}): ReactNode {
  const { text, tone, raw, row } = cell;
  return (
    <td>
      {linked && row !== undefined ? (
        <button
          type="button"
          className={`diff-link mono ${TONES[tone]}`}
          title="Show among the frames"
          onClick={() => showRow(row)}
        >
          {text || 'no summary'}
        </button>
      ) : (
        <span className={`mono ${TONES[tone]}`}>{text}</span>
      )}{' '}
      {raw && <Badge tone="raw">legacy raw SASL</Badge>} {children}
    </td>
  );
}

function FieldRow({
  field: { path, direction, state, left, right, whole, note },
  both,
}: {
  field: DiffField;
  both: boolean;
}): ReactNode {
  const [opened, setOpened] = useState(false);
  const value = (text: string | null, full: string | null = text): ReactNode => (
    <>
      <span className={text === null ? 'mono muted' : 'mono'}>{(opened ? full : text) ?? 'absent'}</span>{' '}
      {full !== text && (
        <Button look="link" aria-expanded={opened} onClick={() => setOpened(!opened)}>
          {opened ? 'Show less' : 'Show all'}
        </Button>
      )}
    </>
  );
  const remark = state === 'unknown' ? `unknown: ${note ?? 'masked or not kept'}` : note;
  return (
    <tr className={`diff-field diff-${state}`}>
      <th scope="row">
        <Sign state={state} />
        {path} {both && <span className="muted">({direction})</span>}
      </th>
      <td>{value(left, whole?.[0])}</td>
      <td>
        {value(right, whole?.[1])} {remark && <span className="diff-note muted">{remark}</span>}
      </td>
    </tr>
  );
}

function StepRows({ step, query, after }: { step: DiffStep; query: DiffQuery; after: boolean }): ReactNode {
  const showEqual = useDiff((state) => state.showEqual);
  const [opened, setOpened] = useState(false);
  const { name, left, right, own, parts } = step;
  const fields = step.fields.filter(
    ({ state, path, note }) =>
      showEqual || state === 'different' || state === 'unknown' || !!note || ALWAYS_SHOWN.test(path),
  );
  const short = !opened && query.kind === 'connections' && fields.length > FIELDS_AT_FIRST + 1;
  const shown = short
    ? fields
        .toSorted((a, b) => Number(b.state === 'different') - Number(a.state === 'different'))
        .slice(0, FIELDS_AT_FIRST)
    : fields;
  const state = fields.some((field) => field.state === 'different') ? 'different' : own;
  const blamed =
    right.tone === 'failed' || (left.tone !== 'failed' && right.row === undefined) ? right : left;
  const mark = (cell: DiffCell): ReactNode =>
    parts && cell === blamed && <Badge tone="error">outcomes part here</Badge>;
  const asked = new Set(shown.flatMap(({ path, direction }) => (direction === 'request' ? path : [])));
  const answered = new Set(shown.flatMap(({ path, direction }) => (direction === 'response' ? path : [])));
  return (
    <tbody>
      <tr
        className={`diff-step ${parts || (after && own === 'different') ? 'diff-parted' : `diff-${state}`}`}
      >
        <th scope="row">
          <Sign state={state} />
          {name}
        </th>
        <Cell cell={left} linked={!query.left.other}>
          {mark(left)}
        </Cell>
        <Cell cell={right} linked={!query.right.other}>
          {mark(right)}
        </Cell>
      </tr>
      {shown.map((field) => (
        <FieldRow
          key={`${field.direction} ${field.path}`}
          field={field}
          both={asked.has(field.path) && answered.has(field.path)}
        />
      ))}
      {short && (
        <tr className="diff-field">
          <td colSpan={3}>
            <Button look="link" onClick={() => setOpened(true)}>
              Show {counted(fields.length - shown.length, 'more field')}
            </Button>
          </td>
        </tr>
      )}
    </tbody>
  );
}

function Heading({
  heading,
  capture,
}: {
  heading: DiffHeading;
  capture: string | false | null | undefined;
}): ReactNode {
  return (
    <th scope="col">
      {heading.outcome && <strong>{OUTCOMES[heading.outcome]}: </strong>}
      {heading.title}
      {capture && ` in ${capture}`}
    </th>
  );
}

export function DiffTable({
  diff,
  query,
  other,
}: {
  diff: Diff;
  query: DiffQuery;
  other: string | null;
}): ReactNode {
  const parting = diff.steps.findIndex(({ parts }) => parts);
  return (
    <table className="data-table diff-table" aria-label="Differences">
      <thead>
        <tr>
          <th scope="col">{query.kind === 'connections' ? 'Step' : 'Field'}</th>
          <Heading heading={diff.left} capture={query.left.other && other} />
          <Heading heading={diff.right} capture={query.right.other && other} />
        </tr>
      </thead>
      {diff.steps.map((step, at) => (
        <StepRows
          key={`${step.name} ${step.left.row} ${step.right.row}`}
          step={step}
          query={query}
          after={parting >= 0 && at > parting}
        />
      ))}
    </table>
  );
}
