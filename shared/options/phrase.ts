// Text that names settings. Each setting stays a value, with its owner, until a front words it: the terminal
// and reports write Kaftap's own options as flags, and the window by their labels.
import { OPTIONS, type OptionName } from './proxy-options.ts';

export interface KaftapSetting {
  owner: 'kaftap';
  name: OptionName;
  /** The text to give it, or for a switch its position. Left out where the user has to choose. */
  value?: string | boolean;
}

interface KafkaSetting {
  owner: 'client' | 'broker';
  /** As its owner spells it, such as `advertised.listeners`. */
  name: string;
  value?: string;
}

export type Setting = KaftapSetting | KafkaSetting;

/** Prose, and between it settings. The settings of one part are to be given together. */
export interface Phrase {
  parts: (string | Setting[])[];
}

/** A string names no setting that Kaftap could act on. In both, backticks mark code. */
export type Text = string | Phrase;

export function toPhrase(text: Text): Phrase {
  return typeof text === 'string' ? { parts: [text] } : text;
}

/** The tag for a template whose placeholders name settings. */
export function phrase(prose: TemplateStringsArray, ...inserted: Text[]): Phrase {
  const parts = prose.flatMap((piece, index) => [piece, ...toPhrase(inserted[index] ?? '').parts]);
  return { parts: parts.filter((part) => part !== '') };
}

/** Joins the sentences that apply. */
export function phrases(...texts: (Text | false | null | undefined)[]): Phrase {
  return { parts: texts.flatMap((text) => (text ? [' ', ...toPhrase(text).parts] : [])).slice(1) };
}

export function kaftapOption(name: OptionName, value?: string | boolean): Phrase {
  return { parts: [[{ owner: 'kaftap', name, value }]] };
}

/** Switches that are to be turned on together. */
export function kaftapSwitches(...names: OptionName[]): Phrase {
  return { parts: [names.map((name) => ({ owner: 'kaftap', name, value: true }))] };
}

export function clientSetting(name: string, value?: string): Phrase {
  return { parts: [[{ owner: 'client', name, value }]] };
}

export function brokerSetting(name: string, value?: string): Phrase {
  return { parts: [[{ owner: 'broker', name, value }]] };
}

export function settingsIn({ parts }: Phrase): Setting[] {
  return parts.flatMap((part) => (typeof part === 'string' ? [] : part));
}

function asTyped(setting: Setting): string {
  const [name, separator] =
    setting.owner === 'kaftap' ? [OPTIONS[setting.name].flag, ' '] : [setting.name, '='];
  return typeof setting.value === 'string' ? `${name}${separator}${setting.value}` : name;
}

function asLabelled(setting: Setting): string {
  if (setting.owner !== 'kaftap') return `\`${asTyped(setting)}\``;
  const label = `“${OPTIONS[setting.name].label}”`;
  return typeof setting.value === 'string' ? `\`${setting.value}\` under ${label}` : label;
}

function worded(text: Text, word: (settings: Setting[]) => string): string {
  return toPhrase(text)
    .parts.map((part) => (typeof part === 'string' ? part : word(part)))
    .join('');
}

/** For the terminal, JSON and reports. */
export function withFlags(text: Text): string {
  return worded(text, (settings) => `\`${settings.map(asTyped).join(' ')}\``);
}

/** For the window. */
export function withLabels(text: Text): string {
  return worded(text, (settings) => settings.map(asLabelled).join(' and '));
}
