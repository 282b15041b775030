import { create } from 'zustand';
import type { CheckOptions, ConfigSummary } from '../../../shared/api/check.ts';
import type { Login, Mechanism, TokenSource } from '../../../shared/client-config/login.ts';

const TEXTS = {
  user: '',
  secret: '',
  extensions: '',
  path: '',
  name: '',
  command: '',
  reference: '',
  interpreter: '',
  endpoint: '',
  clientId: '',
  scope: '',
  region: '',
  profile: '',
  role: '',
  topic: '',
  group: '',
  hold: '',
};

/** Named as in `CheckOptions` and `TokenSource`, which is how a refusal finds its field. */
export type CheckText = keyof typeof TEXTS;

export const CHECK_TEXTS = Object.keys(TEXTS);

interface CheckForm extends Record<CheckText, string> {
  /** Empty for no SASL login. */
  mechanism: Mechanism | '';
  kind: TokenSource['kind'];
  claims: Record<string, string>;
  produce: boolean;
  joinProxy: boolean;
}

interface CheckState {
  open: boolean;
  starting: boolean;
  form: CheckForm;
  /** The sections of the imported file, and the one in use. */
  configs: ConfigSummary[];
  config: ConfigSummary | null;
}

const EMPTY: CheckForm = {
  ...TEXTS,
  mechanism: '',
  kind: 'typed',
  claims: {},
  produce: false,
  joinProxy: true,
};

/** It outlives a capture, so that a check can be changed and tried again. */
export const useCheck = create<CheckState>(() => ({
  open: false,
  starting: false,
  form: EMPTY,
  configs: [],
  config: null,
}));

export function editCheck(changes: Partial<CheckForm>): void {
  useCheck.setState(({ form }) => ({ form: { ...form, ...changes } }));
}

function sourceOf(form: CheckForm): TokenSource {
  const { kind, path, name, command, reference, endpoint, clientId, claims } = form;
  const optional = (key: CheckText): string | undefined => form[key].trim() || undefined;
  switch (kind) {
    case 'typed':
      return { kind };
    case 'file':
      return { kind, path: path.trim() };
    case 'env':
      return { kind, name: name.trim() };
    case 'command':
      return { kind, command };
    case 'callback':
      return { kind, reference: reference.trim() };
    case 'python':
      return { kind, reference: reference.trim(), interpreter: optional('interpreter') };
    case 'oidc':
      return { kind, endpoint: endpoint.trim(), clientId: clientId.trim(), scope: optional('scope') };
    case 'msk':
      return { kind, region: optional('region'), profile: optional('profile'), role: optional('role') };
    case 'unsecured':
      return { kind, claims };
  }
}

export function loginOf(form: CheckForm): Login | undefined {
  const { mechanism, user, extensions } = form;
  if (mechanism === '') return undefined;
  return mechanism === 'OAUTHBEARER' ? { mechanism, token: sourceOf(form), extensions } : { mechanism, user };
}

/** Resets the form to the given options. The topic and group stay as they were unless they are given. */
export function fillCheck({ login, topic, group, hold }: Partial<CheckOptions>): void {
  const { token, ...plain } = login ?? {};
  const given = Object.entries({ ...plain, ...token, topic, group, hold }).filter(
    ([, value]) => value !== undefined,
  );
  useCheck.setState(({ form }) => ({
    form: { ...EMPTY, topic: form.topic, group: form.group, ...Object.fromEntries(given) },
  }));
}
