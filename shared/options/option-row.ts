// The kinds of row in `proxy-options.ts`. A row is the option's schema, with what the fronts need added to it.
import * as z from 'zod/mini';
import { unquoted } from '../address.ts';

interface Names {
  /** As the terminal takes it, such as `--cap`. */
  flag: `--${string}`;
  /** Its line in `--help`. */
  help: string;
  /** What the window calls it. */
  label: string;
}

interface TextRow<Value> extends Names {
  /** Stands for the value in `--help`, such as `host:port`. */
  argument: string;
  /** It goes under "Further options", unless the start screen has its `ownPlace` for it. */
  field: { ownPlace?: true; placeholder: string; hint: string };
  /** What an anonymized export does with the value: replace the hosts in it, or keep it as it is. */
  anonymize: 'address' | 'keep';
  /** Refuses bad text with a `UserError`. It is never given empty text. */
  toValue(text: string): Value;
}

interface SwitchRow extends Names {
  /** A switch that is on by default has a `--no-` flag. */
  byDefault: boolean;
  field: { ownPlace?: true; hint?: string };
}

interface ChoiceRow<Choice> extends Names {
  argument: string;
  choices: readonly Choice[];
}

interface FileRow extends Names {
  /** What the window says while no file is chosen. */
  otherwise: string;
}

type TextOption<Value> = TextRow<Value> & { kind: 'text'; read(typed?: string): Value | undefined };
type ListOption<Value> = TextRow<Value> & { kind: 'list'; read(typed?: readonly string[]): Value[] };
type SwitchOption = SwitchRow & { kind: 'switch'; read(typed?: boolean): boolean };
type ChoiceOption<Choice> = ChoiceRow<Choice> & { kind: 'choice' };
type FileOption = FileRow & { kind: 'file' };

export type OptionRow =
  TextOption<unknown> | ListOption<unknown> | SwitchOption | ChoiceOption<string> | FileOption;

/** A form's empty field is an option left out. */
function given<Value>(typed: string | undefined, row: TextRow<Value>): Value | undefined {
  const text = unquoted(typed ?? '');
  return text === '' ? undefined : row.toValue(text);
}

export function textOption<Value>(
  row: TextRow<Value>,
): z.ZodMiniOptional<z.ZodMiniString> & TextOption<Value> {
  const read = (typed?: string): Value | undefined => given(typed, row);
  return Object.assign(z.optional(z.string()), row, { kind: 'text' as const, read });
}

/** Its flag may be repeated, and each value may hold several with commas. */
export function listOption<Value>(
  row: TextRow<Value>,
): z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString>> & ListOption<Value> {
  const read = (typed: readonly string[] = []): Value[] =>
    typed.flatMap((list) => list.split(',')).flatMap((item) => given(item, row) ?? []);
  return Object.assign(z.optional(z.array(z.string())), row, { kind: 'list' as const, read });
}

export function switchOption(row: SwitchRow): z.ZodMiniOptional<z.ZodMiniBoolean> & SwitchOption {
  const read = (typed?: boolean): boolean => typed ?? row.byDefault;
  return Object.assign(z.optional(z.boolean()), row, { kind: 'switch' as const, read });
}

/** A choice needs a control of its own on the start screen. */
export function choiceOption<Choice extends string>(
  row: ChoiceRow<Choice>,
): z.ZodMiniOptional<z.ZodMiniType<Choice>> & ChoiceOption<Choice> {
  return Object.assign(z.optional(z.enum(row.choices)), row, { kind: 'choice' as const });
}

/** A certificate, key or store by content, so that a window needs no path. `name` is only for messages. */
export const tlsFile = z.strictObject({ name: z.string(), base64: z.string() });

export function fileOption(row: FileRow): z.ZodMiniOptional<typeof tlsFile> & FileOption {
  return Object.assign(z.optional(tlsFile), row, { kind: 'file' as const });
}

/** Text that was copied from a command line or a report, with the row's own flag turned into a line break. */
export function withoutFlag(text: string, { flag }: Pick<Names, 'flag'>): string {
  if (!text.includes(flag)) return text;
  return text.replace(/`|\\$/gm, '').replace(new RegExp(`${flag}[=\\s]+`, 'g'), '\n');
}
