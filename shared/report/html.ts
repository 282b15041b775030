import type { HandshakeStep } from '../diagnosis/handshake/diagram.ts';
import { counted, printable } from '../format.ts';
import { type Block, MAX_TEXT_LENGTH, renderSentence, stepText } from './blocks.ts';
import { TIMELINE_STYLE, timelineMarkup } from './group-timeline.ts';

const STYLE = `
:root { color-scheme: light dark; --text: #1b2330; --muted: #566172; --line: #c3cad4; --side: #f1f3f6;
  --error: #b7221f; --warning: #845200; --ok: #116d3b; background: #fff }
@media (prefers-color-scheme: dark) { :root { --text: #dfe4ec; --muted: #939eaf; --line: #343d4b;
  --side: #171c23; --error: #ff8f8a; --warning: #f1c05c; --ok: #5ed49a; background: #0f1216 } }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word }
h1 { font-size: 1.6rem } h2 { margin-top: 2rem; border-bottom: 1px solid var(--line) }
code, pre { padding: .1em .3em; border-radius: 4px; background: var(--side); font: .9em ui-monospace, monospace }
pre { padding: .7em; white-space: pre-wrap }
table { width: 100%; border-collapse: collapse; font-size: .9em }
th, td { padding: .3em .6em; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
td:last-child { overflow-wrap: anywhere }
.error, .failed { color: var(--error) } .warning { color: var(--warning) } .ok { color: var(--ok) }
figure { margin: 1.2rem 0 2rem; break-inside: avoid }
figcaption { display: flex; justify-content: space-between; gap: 2rem; font-weight: 600; overflow-wrap: anywhere }
ol { margin: .3rem 3rem; padding: .2rem 0 1rem; border: solid var(--line); border-width: 0 2px; list-style: none }
li { position: relative; padding: .6em 1.2em .15em; font-size: .9em; text-align: center }
.client { border-bottom: 1px solid } .broker { border-bottom: 1px dashed } .kaftap { color: var(--muted) }
.client::after, .broker::after { content: ""; position: absolute; bottom: -5.5px; border: 5px solid transparent }
.client::after { right: -5px; border-left: 9px solid } .broker::after { left: -5px; border-right: 9px solid }
`;

function escaped(text: string): string {
  return printable(text, MAX_TEXT_LENGTH).replace(
    /[<>&"'=]|:(?=\/\/)/g,
    (sign) => `&#${sign.charCodeAt(0)};`,
  );
}

function element(name: string, content: string, className?: string): string {
  return `<${name}${className ? ` class="${className}"` : ''}>${content}</${name}>`;
}

function stepItems(step: HandshakeStep): string {
  const skipped = step.skipped > 0 ? element('li', counted(step.skipped, 'more frame'), 'kaftap') : '';
  return skipped + element('li', escaped(stepText(step)), `${step.from} ${step.tone}`);
}

function tableRow(cellName: string, cells: string[]): string {
  return element('tr', cells.map((cell) => element(cellName, escaped(cell))).join(''));
}

function markupOf(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return element(`h${block.level}`, escaped(block.text), block.tone);
    case 'sentence': {
      const text = renderSentence(block.text, escaped, (code) => element('code', escaped(code)));
      return element('p', block.label ? `${element('strong', `${block.label}:`)} ${text}` : text);
    }
    case 'command':
      return element('pre', escaped(block.text));
    case 'table':
      return element(
        'table',
        [tableRow('th', block.columns), ...block.rows.map((row) => tableRow('td', row))].join('\n'),
      );
    case 'timeline':
      return timelineMarkup(block, escaped);
    case 'diagram': {
      const ends = [`Client ${block.client}`, `Broker ${block.broker}`].map((end) =>
        element('span', escaped(end)),
      );
      return element(
        'figure',
        element('figcaption', ends.join('')) + element('ol', block.steps.map(stepItems).join('\n')),
      );
    }
  }
}

/** One page with no script. Its policy forbids any request, should something ever slip past the escaping. */
export function toHtml(blocks: Block[]): string {
  const title = blocks.find((block) => block.kind === 'heading')?.text ?? '';
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
${element('title', escaped(title))}
${element('style', STYLE + TIMELINE_STYLE)}
</head>
<body>
${element('main', blocks.map(markupOf).join('\n'))}
</body>
</html>
`;
}
