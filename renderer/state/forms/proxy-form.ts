import { create } from 'zustand';
import { asksForTls } from '../../../shared/address-scheme.ts';
import { ORDER_LAPSED } from '../../../shared/api/named-capture.ts';
import {
  generalOptions,
  OPTIONS,
  type OptionOfKind,
  proxyOptions as optionsSchema,
  type ProxyOptions,
  type VersionMode,
} from '../../../shared/options/proxy-options.ts';
import { UserError } from '../../../shared/user-error.ts';
import { engine, host } from '../engine/connection.ts';
import { dismissToast, showError } from '../messages.ts';
import { useCheck } from './check-form.ts';
import { forgetPasswords, readTlsFiles, tlsOptions, useTlsForm } from './tls-form.ts';

/** Named as in `ProxyOptions`, which is how a refusal finds its field. */
export const TEXT_OPTIONS = generalOptions('text', 'list');
export type TextOption = OptionOfKind<'text' | 'list'>;
export const SWITCH_OPTIONS = generalOptions('switch');

/** An option that the user has not touched is left out. */
interface StartForm extends Partial<Record<TextOption, string> & Record<OptionOfKind<'switch'>, boolean>> {
  versions: VersionMode;
}

interface StartState {
  form: StartForm;
  starting: boolean;
  refusal: { message: string; option?: string } | null;
}

/** It outlives a capture, so the next one starts from the same options. */
export const useStart = create<StartState>(() => ({
  form: { versions: 'known' },
  starting: false,
  refusal: null,
}));

export function editForm(changes: Partial<StartForm>): void {
  if (asksForTls(changes.target ?? '')) useTlsForm.setState({ tls: true });
  if (asksForTls(changes.listen ?? '')) useTlsForm.setState({ listenTls: true });
  useStart.setState(({ form, refusal }) => ({
    form: { ...form, ...changes },
    refusal: refusal?.option && !(refusal.option in changes) ? refusal : null,
  }));
}

function optional(text: string): string | undefined {
  return text.trim() || undefined;
}

function list(text: string): string[] {
  return text.split(/[,\n]/).flatMap((item) => optional(item) ?? []);
}

export function proxyOptions(form: StartForm): ProxyOptions {
  const texts = TEXT_OPTIONS.map((name) => [
    name,
    (OPTIONS[name].kind === 'list' ? list : optional)(form[name] ?? ''),
  ]);
  const switches = SWITCH_OPTIONS.map((name) => [name, OPTIONS[name].read(form[name])]);
  const chosen = { target: form.target?.trim() ?? '', versions: form.versions, ...tlsOptions() };
  return optionsSchema.parse({ ...Object.fromEntries([...texts, ...switches]), ...chosen });
}

export async function startProxy(): Promise<void> {
  const options = proxyOptions(useStart.getState().form);
  useStart.setState({ starting: true, refusal: null });
  dismissToast();
  try {
    const [files, { config }] = [await readTlsFiles(), useCheck.getState()];
    const outcome = await (config
      ? host.startProxyWith(config.id, options, files, null)
      : engine.startProxy(options, files, null));
    // The start screen, which shows refusals, gives way to the capture that came first.
    if (!outcome.ok && outcome.message === ORDER_LAPSED) return showError(ORDER_LAPSED);
    if (!outcome.ok) throw new UserError(outcome.message, outcome.option);
    forgetPasswords();
    await host.rememberTarget(options.target);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    useStart.setState({ refusal: { message: error.message, option: error.option } });
  } finally {
    useStart.setState({ starting: false });
  }
}
