import type { ReactNode } from 'react';
import {
  MECHANISMS,
  type Mechanism,
  sameRecipient,
  secretName,
  type TokenSource,
} from '../../../shared/client-config/login.ts';
import { editCheck, loginOf, useCheck } from '../../state/forms/check-form.ts';
import { CheckField, SelectField } from './check-field.tsx';

const LOGINS: [Mechanism | '', string][] = [
  ['', 'No SASL login'],
  ...MECHANISMS.map((name): [Mechanism, string] => [name, name]),
];

const SOURCES: [TokenSource['kind'], string, ReactNode][] = [
  ['typed', 'Pasted token', null],
  [
    'file',
    'File',
    <CheckField key="path" option="path" label="Token file" placeholder="/var/run/secrets/token" />,
  ],
  [
    'env',
    'Environment variable',
    <CheckField key="name" option="name" label="Variable" placeholder="KAFKA_TOKEN" />,
  ],
  [
    'command',
    'Command',
    <CheckField
      key="command"
      option="command"
      label="Command"
      hint="It prints the token. Not saved in profiles"
    />,
  ],
  [
    'callback',
    'JavaScript callback',
    <CheckField key="reference" option="reference" label="Callback" placeholder="/app/auth.js:createToken" />,
  ],
  [
    'python',
    'Python oauth_cb',
    <>
      <CheckField option="reference" label="Callback" placeholder="my_auth:create_token" />
      <CheckField
        option="interpreter"
        label="Interpreter"
        placeholder="python3"
        hint="Your application’s own"
      />
    </>,
  ],
  [
    'oidc',
    'OIDC client credentials',
    <>
      <CheckField option="endpoint" label="Token endpoint" placeholder="https://login.example.org/token" />
      <CheckField option="clientId" label="Client id" />
      <CheckField option="scope" label="Scope" />
    </>,
  ],
  [
    'msk',
    'AWS MSK IAM',
    <>
      <CheckField option="region" label="Region" hint="By default, from the broker’s name" />
      <CheckField option="profile" label="AWS profile" hint="By default, AWS’s credential chain" />
      <CheckField option="role" label="Role to assume" />
    </>,
  ],
  ['unsecured', 'Unsigned JWT from the file’s claims', null],
];

/** The others use the files, commands or credentials of the machine that runs Kaftap. */
const IN_BROWSER: TokenSource['kind'][] = ['typed', 'oidc', 'unsecured'];

export function LoginFields(): ReactNode {
  const { form, config } = useCheck();
  const login = loginOf(form);
  const secret = login && secretName(login);
  const filed = login && config?.hasSecret && sameRecipient(login, config.login);
  const usable = (kind: TokenSource['kind']): boolean =>
    (!!window.kaftap || IN_BROWSER.includes(kind)) && (kind !== 'unsecured' || 'sub' in form.claims);
  // An imported file may name any source, and the list must show the one that the form holds.
  const offered = SOURCES.filter(([kind]) => usable(kind) || kind === form.kind);
  return (
    <div className="check-grid">
      <SelectField
        label="Login"
        value={form.mechanism}
        choices={LOGINS}
        onChange={(mechanism) => editCheck({ mechanism })}
      />
      {!login && (
        <p className="field-note check-aside">Shows what the listener asks for. No password is sent.</p>
      )}
      {login && form.mechanism !== 'OAUTHBEARER' && <CheckField option="user" label="User" />}
      {form.mechanism === 'OAUTHBEARER' && (
        <>
          <SelectField
            label="Token source"
            value={form.kind}
            choices={offered.map(([kind, title]) => [
              kind,
              usable(kind) ? title : `${title} (not available here)`,
            ])}
            onChange={(kind) => editCheck({ kind })}
          />
          {SOURCES.find(([kind]) => kind === form.kind)?.[2]}
        </>
      )}
      {secret && (
        <CheckField
          option="secret"
          type="password"
          label={secret}
          placeholder={filed ? 'From the imported file' : undefined}
          hint={filed && form.secret ? 'Used in place of the file’s. Never saved' : 'Never saved'}
        />
      )}
      {form.mechanism === 'OAUTHBEARER' && (
        <CheckField option="extensions" label="Extensions" placeholder="key=value, key=value" />
      )}
    </div>
  );
}
