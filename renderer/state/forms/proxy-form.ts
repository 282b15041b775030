import { create } from 'zustand';
import { asksForTls } from '../../../shared/address-scheme.ts';
import { withoutFlag } from '../../../shared/options/option-row.ts';
import {
  generalOptions,
  OPTIONS,
  type OptionOfKind,
  proxyOptions as optionsSchema,
  type ProxyOptions,
  type VersionMode,
} from '../../../shared/options/proxy-options.ts';
import { checksOf, tlsOptions, useTlsForm } from './tls-form.ts';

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
    (OPTIONS[name].kind === 'list' ? list : optional)(withoutFlag(form[name] ?? '', OPTIONS[name])),
  ]);
  const switches = SWITCH_OPTIONS.map((name) => [name, OPTIONS[name].read(form[name])]);
  const chosen = {
    target: withoutFlag(form.target ?? '', OPTIONS.target)
      .trim()
      .replace(/\s*\n/g, ','),
    versions: form.versions,
    ...tlsOptions(),
  };
  return optionsSchema.parse({ ...Object.fromEntries([...texts, ...switches]), ...chosen });
}

/** Puts these options in place of all that the form holds, apart from its files. */
export function fillForm(options: ProxyOptions): void {
  const texts = TEXT_OPTIONS.map((name) => [
    name,
    [options[name] ?? []].flat().join(name === 'routes' ? '\n' : ', '),
  ]);
  const switches = SWITCH_OPTIONS.map((name) => [name, options[name]]);
  const form = { ...Object.fromEntries([...texts, ...switches]), versions: options.versions ?? 'known' };
  useStart.setState({ form, refusal: null });
  const { tls = false, listenTls = false } = options;
  useTlsForm.setState({ tls, listenTls, checks: checksOf(options) });
}
