import { Copy } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { create } from 'zustand';
import { counted, formatBytes } from '../../../../shared/format.ts';
import { schemaIdOf } from '../../../../shared/records/payload.ts';
import type { Payload } from '../../../../shared/records/record-lines.ts';
import { copyText } from '../../../state/messages.ts';
import { Badge } from '../../../ui/badge.tsx';
import { Button } from '../../../ui/button.tsx';
import { Tabs } from '../../../ui/tabs.tsx';
import { formsOf, type PayloadForm, payloadDisplay, payloadText } from './payload-forms.ts';

const FORMS: { id: PayloadForm; title: string }[] = [
  { id: 'json', title: 'JSON' },
  { id: 'text', title: 'Text' },
  { id: 'hex', title: 'Hex' },
];

/**
 * The form that the user picked for the key, the value or a header. It is kept for each record that it suits.
 */
const usePicked = create<Record<string, PayloadForm>>(() => ({}));

function Content({ title, bytes, length }: { title: string } & NonNullable<Payload>): ReactNode {
  const cut = bytes.length < length;
  const forms = useMemo(() => formsOf(bytes, cut), [bytes, cut]);
  const picked = usePicked((state) => state[title]);
  const form = (picked && forms.includes(picked) ? picked : forms[0]) ?? 'hex';
  const shown = useMemo(() => payloadDisplay(bytes, form), [bytes, form]);
  const schemaId = schemaIdOf(bytes);
  const what = cut ? `the first ${formatBytes(bytes.length)}` : counted(length, 'byte');
  return (
    <>
      <header>
        <h3 className="clipped">{title}</h3>
        <span className="muted">{formatBytes(length)}</span>
        {schemaId !== undefined && (
          <Badge tone="accent" hint="It starts as Confluent's serializers do: a zero byte, then a schema id">
            schema {schemaId}
          </Badge>
        )}
        <Tabs
          label={`Form of ${title}`}
          look="headings"
          tabs={FORMS.filter(({ id }) => forms.includes(id))}
          selected={form}
          onSelect={(id) => usePicked.setState({ [title]: id })}
        />
        <Button
          look="quiet"
          aria-label={`Copy ${title}`}
          title="Copy"
          onClick={() => copyText(payloadText(bytes, form), what)}
        >
          <Copy />
        </Button>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <pre className="mono" tabIndex={0}>
        {shown}
      </pre>
      {cut && (
        <p className="tone-warning">
          Only {what} are shown. <code>kaftap show --records --json</code> prints all.
        </p>
      )}
    </>
  );
}

export function PayloadView({ title, payload }: { title: string; payload: Payload }): ReactNode {
  return (
    <div className="payload">
      {payload?.length ? (
        <Content title={title} {...payload} />
      ) : (
        <header>
          <h3 className="clipped">{title}</h3> <span className="muted">{payload ? 'empty' : 'null'}</span>
        </header>
      )}
    </div>
  );
}
