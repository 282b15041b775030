import './sidebar.css';
import { memo, type ReactNode, useCallback } from 'react';
import type { RowQuery } from '../../../shared/describe/rows.ts';
import type { ClientGroup, ConnectionItem } from '../../../shared/diagnosis/connections.ts';
import { counted, printable } from '../../../shared/format.ts';
import { engine } from '../../state/engine/connection.ts';
import { attemptOf, useListBounds } from '../../state/list-bounds.ts';
import { selectScope, useSelection } from '../../state/selection.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { FieldError } from '../../ui/field.tsx';
import { moveAmongButtons, onEscape, scrollIntoView } from '../../ui/list-navigation.ts';
import { VerdictMark } from '../../ui/verdict-mark.tsx';

const REFRESH_MS = 250;
const MAX_ALIKE_SHOWN = 6;

/** Each answer brings new copies of up to thousands of entries, and few of them differ. */
function sameProps(before: object, now: object): boolean {
  return JSON.stringify(before) === JSON.stringify(now);
}

function Entry(props: { scope: RowQuery; look: string; hint?: string; children: ReactNode }): ReactNode {
  const { client, connection } = props.scope;
  const current = useSelection(({ scope }) => scope.client === client && scope.connection === connection);
  return (
    <button
      ref={current ? scrollIntoView : undefined}
      type="button"
      className={`scope scope-${props.look}`}
      title={props.hint}
      aria-current={current}
      tabIndex={current || props.look === 'all' ? 0 : -1}
      onClick={() => selectScope(props.scope)}
      onKeyDown={moveAmongButtons}
    >
      {props.children}
    </button>
  );
}

const Connection = memo(({ item }: { item: ConnectionItem }): ReactNode => {
  const inside = useSelection(({ scope }) => [item.id, ...item.alikeIds].includes(scope.connection ?? 0));
  const summary = printable(item.summary);
  return (
    <li>
      <Entry
        scope={{ connection: item.id }}
        look="connection"
        hint={[printable(item.address), summary, item.process].filter(Boolean).join('\n')}
      >
        <VerdictMark verdict={item.verdict} />
        <span className="clipped">
          #{item.id} {printable(item.broker)}{' '}
          {item.alike > 0 && <span className="muted">+{item.alike} alike</span>}
        </span>
        {item.open && <span className="scope-open">open</span>}
        {summary && <span className="scope-summary clipped">{summary}</span>}
        {item.process && <span className="scope-summary clipped">{item.process}</span>}
      </Entry>
      {inside && item.alikeIds.length > 0 && (
        <div className="scope-alikes">
          {item.alikeIds.slice(-MAX_ALIKE_SHOWN).map((id) => (
            <Entry key={id} scope={{ connection: id }} look="alike">
              #{id}
            </Entry>
          ))}
        </div>
      )}
    </li>
  );
}, sameProps);

const Client = memo(({ group }: { group: ClientGroup }): ReactNode => {
  const name = printable(group.name);
  const software = printable(group.software ?? '');
  return (
    <li className="client">
      <Entry scope={{ client: group.key }} look="client">
        <strong>{name}</strong> <span className="muted">{software}</span>
      </Entry>
      <ul>
        {group.connections.map((item) => (
          <Connection key={item.id} item={item} />
        ))}
      </ul>
      {group.more > 0 && <p className="connections-note">and {counted(group.more, 'more connection')}</p>}
    </li>
  );
}, sameProps);

export const allTrafficOnEscape = onEscape(() => {
  selectScope({});
  document.querySelector<HTMLElement>('.scope-all')?.focus();
});

export function ConnectionList(): ReactNode {
  const since = useListBounds(attemptOf);
  const answer = useAnswer(
    useCallback(() => engine.clients(since), [since]),
    { afterMs: REFRESH_MS },
  );
  const clients = answer.state === 'ready' ? answer.value : null;
  const groups = clients?.groups ?? [];
  return (
    <section className="connections" aria-label="Connections">
      <h2 className="section-title">Connections</h2>
      <div className="connections-scroller">
        <Entry scope={{}} look="all">
          <strong>All traffic</strong>
        </Entry>
        <ul>
          {groups.map((group) => (
            <Client key={group.key} group={group} />
          ))}
        </ul>
        <div className="connections-note">
          {answer.state === 'failed' && <FieldError message={answer.message} />}
          {clients &&
            groups.length === 0 &&
            (since > 0 ? 'None since you cleared.' : 'No client has connected.')}
          {clients && clients.more > 0 && `and ${counted(clients.more, 'earlier client')}`}
        </div>
      </div>
    </section>
  );
}
