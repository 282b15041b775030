import { EyeOff, TriangleAlert } from 'lucide-react';
import { type ReactNode, useCallback, useEffect } from 'react';
import {
  type ExportedName,
  type ExportPreview,
  type ExportRequest,
  isReport,
} from '../../shared/api/export.ts';
import { counted } from '../../shared/format.ts';
import { engine } from '../transport/connection.ts';
import { useAnswer } from '../transport/use-answer.ts';
import { Failure, Loading } from '../widgets/placeholder.tsx';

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

function Contents({ preview, request }: { preview: ExportPreview; request: ExportRequest }): ReactNode {
  const { frames, connections, records, text } = preview;
  const report = isReport(request.form);
  const clear = records ? 'Record contents, names and addresses' : 'Names and addresses';
  return (
    <>
      <p>
        <EyeOff /> {report && 'A report of '}
        {counted(frames, 'frame')} on {counted(connections, 'connection')}. Passwords, proofs and tokens are
        masked.
      </p>
      {request.anonymize ? (
        <p>
          <EyeOff /> Records are dropped, and names leave as stand-ins.
        </p>
      ) : (
        <p className="tone-warning">
          <TriangleAlert /> {clear} leave as they are.
        </p>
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
