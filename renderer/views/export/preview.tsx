import { EyeOff, TriangleAlert } from 'lucide-react';
import { type ReactNode, useCallback, useEffect } from 'react';
import {
  type ExportedName,
  type ExportPreview,
  type ExportRequest,
  isReport,
} from '../../../shared/api/export.ts';
import { counted } from '../../../shared/format.ts';
import { engine } from '../../state/engine/connection.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Failure, Loading } from '../../ui/placeholder.tsx';

const KINDS: [ExportedName['kind'], string][] = [
  ['user', 'Users'],
  ['host', 'Hosts'],
  ['client', 'Client ids'],
  ['topic', 'Topics'],
  ['group', 'Groups'],
];

function Names({ names, allNames }: ExportPreview): ReactNode {
  const lines = KINDS.flatMap(([kind, title]) => {
    const listed = names
      .filter((name) => name.kind === kind)
      .map(({ name, standIn }) => (standIn ? `${name} → ${standIn}` : name));
    return listed.length > 0 ? { title, text: listed.join(', ') } : [];
  });
  if (lines.length === 0) return null;
  return (
    <dl className="export-names" tabIndex={0}>
      {lines.map(({ title, text }) => (
        <div key={title}>
          <dt className="muted">{title}</dt>
          <dd className="mono">
            {text}
            {!allNames && ', …'}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Hidden({ children }: { children: ReactNode }): ReactNode {
  return (
    <p>
      <EyeOff /> {children}
    </p>
  );
}

function Exposed({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="tone-warning">
      <TriangleAlert /> {children}
    </p>
  );
}

function Contents({ preview, request }: { preview: ExportPreview; request: ExportRequest }): ReactNode {
  const { frames, connections, records, unconfirmedUsers, text } = preview;
  const report = isReport(request.form);
  return (
    <>
      <p>
        <EyeOff /> {report && 'A report of '}
        {counted(frames, 'frame')} on {counted(connections, 'connection')}. Passwords, proofs and tokens are
        masked.
      </p>
      {records ? (
        <Exposed>The keys, values and headers of records leave as they are.</Exposed>
      ) : (
        <Hidden>
          {report ? 'A report holds no records.' : 'No keys, values or headers of records leave.'}
        </Hidden>
      )}
      {unconfirmedUsers === 'shortened' && (
        <Hidden>
          User names that no broker confirmed are shortened, as one may be a misplaced password.
        </Hidden>
      )}
      {unconfirmedUsers === 'kept' && (
        <Exposed>User names that no broker confirmed leave whole. One may be a misplaced password.</Exposed>
      )}
      {request.anonymize ? (
        <Hidden>Names and addresses leave as stand-ins.</Hidden>
      ) : (
        <Exposed>{unconfirmedUsers ? 'Other names' : 'Names'} and addresses leave as they are.</Exposed>
      )}
      <Names {...preview} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre className={`export-text mono ${report ? 'export-prose' : ''}`} tabIndex={0}>
        {text || 'The capture holds no traffic yet.'}
      </pre>
    </>
  );
}

interface PreviewProps {
  request: ExportRequest;
  /** Told whether the request is known to fail. */
  onFailed(failed: boolean): void;
}

export function Preview({ request, onFailed }: PreviewProps): ReactNode {
  const answer = useAnswer(useCallback(() => engine.exportPreview(request), [request]));
  useEffect(() => onFailed(answer.state === 'failed'), [answer.state, onFailed]);
  return (
    <section className="export-preview" aria-label="What will leave">
      <h3 className="section-title">What will leave</h3>
      {answer.state === 'loading' && <Loading />}
      {answer.state === 'failed' && <Failure title="This cannot be exported" message={answer.message} />}
      {answer.state === 'ready' && <Contents preview={answer.value} request={request} />}
    </section>
  );
}
