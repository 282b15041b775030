// Text that names settings. Each setting stays a value, with its owner, until a front words it: the terminal
// and reports write Kaftap's own options as flags, and the window by their labels.
import { isOptionName, OPTIONS, type OptionName } from './proxy-options.ts';

export interface KaftapSetting {
  owner: 'kaftap';
  name: OptionName;
  /** The text to give it, or for a switch its position. Left out where the user has to choose. */
  value?: string | boolean;
}

interface ClientSetting {
  owner: 'client';
  /** Its role, as `shared/clients` names it (`protocol`, `trust`), or its own name if it has no role there. */
  name: string;
  value?: string;
  /** The setting and its value in the words of the client's library. */
  wording: string;
}

interface BrokerSetting {
  owner: 'broker';
  /** Such as `advertised.listeners`. */
  name: string;
}

export type Setting = KaftapSetting | ClientSetting | BrokerSetting;

/** Kaftap's options in one part are to be given together. */
type PhrasePart = string | KaftapSetting[] | ClientSetting | BrokerSetting;

/** Prose, with settings in between. Insert it only into a template with the `phrase` tag. */
export interface Phrase {
  parts: PhrasePart[];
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

export function clientSetting(name: string, wording: string = `\`${name}\``, value?: string): Phrase {
  return { parts: [{ owner: 'client', name, value, wording }] };
}

export function brokerSetting(name: string): Phrase {
  return { parts: [{ owner: 'broker', name }] };
}

export function settingsIn({ parts }: Phrase): Setting[] {
  return parts.flatMap<Setting>((part) => (typeof part === 'string' ? [] : part));
}

function asFlags(options: KaftapSetting[]): string {
  const words = options.flatMap(({ name, value }) => [
    OPTIONS[name].flag,
    ...(typeof value === 'string' ? [value] : []),
  ]);
  return `\`${words.join(' ')}\``;
}

function asLabels(options: KaftapSetting[]): string {
  return options
    .map(
      ({ name, value }) =>
        `${typeof value === 'string' ? `\`${value}\` under ` : ''}“${OPTIONS[name].label}”`,
    )
    .join(' and ');
}

function worded(text: Text, wordOptions: (options: KaftapSetting[]) => string): string {
  const word = (part: PhrasePart): string => {
    if (typeof part === 'string') return part;
    if (Array.isArray(part)) return wordOptions(part);
    return part.owner === 'client' ? part.wording : `\`${part.name}\``;
  };
  return toPhrase(text).parts.map(word).join('');
}

/** For the terminal, JSON and reports. */
export function withFlags(text: Text): string {
  return worded(text, asFlags);
}

/** For the window. */
export function withLabels(text: Text): string {
  return worded(text, asLabels);
}

function optionWithFlag(flag: string): KaftapSetting | [] {
  const name = Object.keys(OPTIONS)
    .filter(isOptionName)
    .find((each) => OPTIONS[each].flag === flag);
  return name ? { owner: 'kaftap', name } : [];
}

/** For text that is stored or shared with flags in it, such as a notice. A whole command line stays as it is. */
export function flagsToLabels(text: string): string {
  return text.replace(/`[^`]*`|--[a-z-]+(?: --[a-z-]+)*/g, (found) => {
    if (found === '`--keylog`') return '“Add a key log…”';
    const words = found.replaceAll('`', '').split(' ');
    const options = words.flatMap(optionWithFlag);
    return options.length === words.length ? asLabels(options) : found;
  });
}
