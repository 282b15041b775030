import './tls.css';
import { Plus, TriangleAlert } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { OPTIONS } from '../../../shared/options/proxy-options.ts';
import { useStart } from '../../state/forms/proxy-form.ts';
import { type Checks, fileLabels, useTlsForm } from '../../state/forms/tls-form.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox } from '../../ui/controls.tsx';
import { Field } from '../../ui/field.tsx';
import { FileField } from './file-field.tsx';

const CHECKS: { checks: Checks; title: string; risk?: string }[] = [
  { checks: 'all', title: 'Verify the certificate' },
  {
    checks: 'chain',
    title: OPTIONS.skipNameCheck.label,
    risk: OPTIONS.skipNameCheck.field.hint,
  },
  {
    checks: 'none',
    title: OPTIONS.skipVerify.label,
    risk: OPTIONS.skipVerify.field.hint,
  },
];

function Side(props: { side: 'tls' | 'listenTls'; children: ReactNode }): ReactNode {
  const on = useTlsForm((form) => form[props.side]);
  return (
    <div className="tls-side">
      <Checkbox
        checked={on}
        onChange={(checked) => useTlsForm.setState({ [props.side]: checked })}
        hint={OPTIONS[props.side].field.hint}
      >
        {OPTIONS[props.side].label}
      </Checkbox>
      {on && <div className="tls-side-options">{props.children}</div>}
    </div>
  );
}

function Verification(): ReactNode {
  const chosen = useTlsForm((form) => form.checks);
  const risk = CHECKS.find(({ checks }) => checks === chosen)?.risk;
  return (
    <div className="tls-checks" role="radiogroup" aria-label="Verification">
      {CHECKS.map(({ checks, title }) => (
        <label key={checks}>
          <input
            type="radio"
            name="checks"
            checked={checks === chosen}
            onChange={() => useTlsForm.setState({ checks })}
          />
          {title}
        </label>
      ))}
      {risk && (
        <p className="tone-warning">
          <TriangleAlert /> {risk}
        </p>
      )}
    </div>
  );
}

function Passwords(): ReactNode {
  const passwords = useTlsForm((form) => form.passwords);
  const error = useStart(({ refusal }) => (refusal?.option === 'passwords' ? refusal.message : undefined));
  const hint = 'For stores and encrypted keys. Never saved';
  return (
    <div className="tls-passwords">
      {passwords.map((password, at) => (
        <Field
          key={at}
          type="password"
          label={at === 0 ? 'File password' : `File password ${at + 1}`}
          hint={at === 0 ? hint : undefined}
          error={at === passwords.length - 1 ? error : undefined}
          value={password}
          onChange={(typed) => useTlsForm.setState({ passwords: passwords.with(at, typed) })}
        />
      ))}
      <Button look="quiet" onClick={() => useTlsForm.setState({ passwords: [...passwords, ''] })}>
        <Plus /> Another password
      </Button>
    </div>
  );
}

export function TlsOptions(): ReactNode {
  const hasFiles = useTlsForm((form) => Object.keys(fileLabels(form)).length > 0);
  const locked = useStart(({ refusal }) => refusal?.option === 'passwords');
  const typed = useTlsForm(({ passwords }) => passwords.some(Boolean));
  useEffect(() => useTlsForm.subscribe(() => useStart.setState({ refusal: null })), []);
  return (
    <>
      <Side side="tls">
        <FileField option="ca" />
        <FileField option="cert" />
        <FileField option="key" />
        <Verification />
      </Side>
      <Side side="listenTls">
        <FileField option="listenCert" />
        <FileField option="listenKey" />
        <FileField option="listenClientCa" />
      </Side>
      {(hasFiles || locked || typed) && <Passwords />}
    </>
  );
}
