import type { Lane } from '../diagnosis/diagnoser/group-timeline.ts';
import type { Severity } from '../diagnosis/findings.ts';
import type { HandshakeStep } from '../diagnosis/handshake/diagram.ts';

/** One piece of a report, before it is rendered as Markdown or HTML. No text in it is escaped yet. */
export type Block =
  | { kind: 'heading'; level: 1 | 2 | 3; text: string; tone?: Severity }
  /** Backticks in `text` mark code, as in a finding. */
  | { kind: 'sentence'; label?: string; text: string }
  | { kind: 'command'; text: string }
  | { kind: 'table'; columns: string[]; rows: string[][] }
  | { kind: 'diagram'; client: string; broker: string; steps: HandshakeStep[] }
  | { kind: 'timeline'; start: number; end: number; lanes: Lane[] };

/** Longer text is cut. Control characters are escaped at any length. */
export const MAX_TEXT_LENGTH = 4000;

/** Joins the parts of a sentence, each made safe as prose or as code. */
export function renderSentence(
  text: string,
  prose: (part: string) => string,
  code: (part: string) => string,
): string {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 0 ? prose : code)(part))
    .join('');
}

/** The words on a step's arrow. */
export function stepText({ frame, title, detail, raw }: HandshakeStep): string {
  return `${frame === null ? '' : `${frame}. `}${title}${raw ? ' (raw)' : ''}${detail ? ` – ${detail}` : ''}`;
}
