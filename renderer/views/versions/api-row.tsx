import { Fragment, type ReactNode, useState } from 'react';
import type { ApiVersionsRow } from '../../../shared/api/traffic.ts';
import { equals } from '../../../shared/filter/write.ts';
import { counted } from '../../../shared/format.ts';
import { showFrames } from '../../state/filter.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { CapField } from './cap-field.tsx';
import { firstLanes, type Lane, lanesOf } from './lanes.ts';
import { rangeText, VersionBar } from './version-bars.tsx';

function ClientLane({ api, lane, scale }: { api: ApiVersionsRow; lane: Lane; scale: number }): ReactNode {
  const { title, filter, versions, uses } = lane;
  const counts = uses.map(
    ({ client, version, requests }) => `${client}: ${counted(requests, 'request')} in v${version}`,
  );
  const ofApi = equals('api', api.name.replace(/^Api(?=\d)/, ''));
  return (
    <li title={counts.join('\n')}>
      <VersionBar api={api} scale={scale} lane={lane} />
      {versions.map((version) => (
        <Fragment key={version}>
          <Button
            look="link"
            aria-label={`Show ${api.name} v${version}`}
            aria-description={`of ${title}`}
            onClick={() => showFrames(ofApi, equals('version', version), filter)}
          >
            v{version}
          </Button>{' '}
        </Fragment>
      ))}
      <span>{title}</span>{' '}
      {uses.some(({ removed }) => removed) && (
        <Badge tone="error" hint="Kafka 4 removed this version">
          removed
        </Badge>
      )}
    </li>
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
  const [opened, setOpened] = useState(false);
  const all = lanesOf(api.used);
  const first = firstLanes(all);
  const lanes = opened ? all : first;
  const missing = <span className="muted">{known ? 'none' : 'unknown'}</span>;
  return (
    <tr>
      <th scope="row">
        {name.split(/(?<=[a-z])(?=[A-Z])/).map((word, index) => (
          <Fragment key={index}>
            <wbr />
            {word}
          </Fragment>
        ))}
        {removed && <span className="screen-reader-only">, Kafka 4 removed {rangeText(removed)}</span>}
      </th>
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
      <td className="version-bars">
        <VersionBar api={api} scale={scale} />
      </td>
      <td className="version-uses">
        <ul>
          {lanes.map((lane) => (
            <ClientLane key={lane.filter} api={api} lane={lane} scale={scale} />
          ))}
          {first.length < all.length && (
            <li>
              <Button look="link" aria-expanded={opened} onClick={() => setOpened(!opened)}>
                {opened ? 'Show fewer clients' : `Show ${counted(all.length - first.length, 'more client')}`}
              </Button>
            </li>
          )}
        </ul>
      </td>
      <td>{editable ? <CapField api={api} /> : <span className="mono">{cap}</span>}</td>
    </tr>
  );
}
