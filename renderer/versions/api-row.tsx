import type { ReactNode } from 'react';
import type { ApiVersionsRow } from '../../shared/api/traffic.ts';
import { allOf, equals } from '../../shared/filter/write.ts';
import { counted, listed } from '../../shared/format.ts';
import { selectScope } from '../capture/selection.ts';
import { setFilter } from '../filter/store.ts';
import { Badge } from '../widgets/badge.tsx';
import { Button } from '../widgets/button.tsx';
import { CapField } from './cap-field.tsx';
import { rangeText, VersionBars } from './version-bars.tsx';

function Uses({ api }: { api: ApiVersionsRow }): ReactNode {
  const versions = [...new Set(api.used.map(({ version }) => version))].sort((one, other) => other - one);
  const show = (version: number): void => {
    selectScope({});
    setFilter(allOf(equals('api', api.name.replace(/^Api(?=\d)/, '')), equals('version', version)));
  };
  return (
    <ul>
      {versions.map((version) => {
        const uses = api.used.filter((use) => use.version === version);
        const counts = uses.map(({ client, requests }) => `${client}: ${counted(requests, 'request')}`);
        return (
          <li key={version} title={counts.join('\n')}>
            <Button look="link" aria-label={`Show ${api.name} v${version}`} onClick={() => show(version)}>
              v{version}
            </Button>{' '}
            {listed(
              uses.map(({ client }) => client),
              5,
            )}{' '}
            {uses[0]?.removed && <Badge tone="error">removed in Kafka 4</Badge>}
          </li>
        );
      })}
    </ul>
  );
}

interface ApiRowProps {
  api: ApiVersionsRow;
  scale: number;
  /** Whether a broker has listed its versions at all. */
  known: boolean;
  editable: boolean;
}

export function ApiRow({ api, scale, known, editable }: ApiRowProps): ReactNode {
  const { name, offered, shown, reasons, next, cap, removed } = api;
  const missing = <span className="muted">{known ? 'none' : 'unknown'}</span>;
  return (
    <tr>
      <th scope="row">
        {name}
        {removed && <span className="screen-reader-only">, Kafka 4 removed {rangeText(removed)}</span>}
      </th>
      <td className="version-bars">
        <VersionBars api={api} scale={scale} />
      </td>
      <td className="version-range mono">{offered ? rangeText(offered) : missing}</td>
      <td className="version-told">
        <span className={`version-range mono${reasons.length > 0 ? ' tone-warning' : ''}`}>
          {shown ? rangeText(shown) : offered ? 'hidden' : missing}
        </span>
        {reasons.map((reason) => (
          <p key={reason} className="field-note">
            {reason}
          </p>
        ))}
        {next !== undefined && (
          <p className="field-note">{next ? rangeText(next) : 'hidden'} for new connections</p>
        )}
      </td>
      <td className="version-uses">
        <Uses api={api} />
      </td>
      <td>{editable ? <CapField api={api} /> : <span className="mono">{cap}</span>}</td>
    </tr>
  );
}
