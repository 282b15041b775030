import type { HandshakeStep } from '../diagnosis/handshake/diagram.ts';
import { counted, printable } from '../format.ts';
import { type Block, MAX_TEXT_LENGTH, renderSentence, stepText } from './blocks.ts';
import { timelineStatements } from './group-timeline.ts';

const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };
/** Markup, and what a ticket system turns into a link, a formula or a heading. */
const ACTIVE = /[\\`*[\]|~$#{}@]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\.|(?<=\])\(/giu;

function escaped(text: string): string {
  return printable(text, MAX_TEXT_LENGTH)
    .replace(ACTIVE, '\\$&')
    .replace(/[<>&]/g, (sign) => ENTITIES[sign] ?? sign);
}

/** Mermaid has no quoting, only `#NUMBER;` for a character. */
function mermaidText(text: string): string {
  return printable(text, 200).replace(/[^\p{L}\p{N} .,_/=?–…“”()-]/gu, (sign) => `#${sign.codePointAt(0)};`);
}

function mermaidStep(step: HandshakeStep): string[] {
  const { from, tone, close, skipped } = step;
  const text = mermaidText(stepText(step));
  const head = close || tone === 'failed' ? 'x' : '>>';
  const arrows = {
    client: `C-${head}B: ${text}`,
    broker: `B--${head}C: ${text}`,
    kaftap: `Note over C,B: ${text}`,
  };
  return [...(skipped > 0 ? [`Note over C,B: ${counted(skipped, 'more frame')}`] : []), arrows[from]];
}

function tableLine(cells: string[]): string {
  return `| ${cells.map(escaped).join(' | ')} |`;
}

function linesOf(block: Block): string[] {
  switch (block.kind) {
    case 'heading':
      return [`${'#'.repeat(block.level)} ${escaped(block.text)}`];
    case 'sentence': {
      const text = renderSentence(block.text, escaped, (code) => `\`${printable(code, MAX_TEXT_LENGTH)}\``);
      return [block.label ? `**${block.label}:** ${text}` : text];
    }
    case 'command':
      return ['```sh', printable(block.text, MAX_TEXT_LENGTH), '```'];
    case 'table':
      return [
        tableLine(block.columns),
        `|${'---|'.repeat(block.columns.length)}`,
        ...block.rows.map(tableLine),
      ];
    case 'timeline':
      return ['```mermaid', 'gantt', ...timelineStatements(block).map((line) => `  ${line}`), '```'];
    case 'diagram': {
      const statements = [
        `participant C as Client ${mermaidText(block.client)}`,
        `participant B as Broker ${mermaidText(block.broker)}`,
        ...block.steps.flatMap(mermaidStep),
      ];
      return ['```mermaid', 'sequenceDiagram', ...statements.map((line) => `  ${line}`), '```'];
    }
  }
}

export function toMarkdown(blocks: Block[]): string {
  return `${blocks.map((block) => linesOf(block).join('\n')).join('\n\n')}\n`;
}
