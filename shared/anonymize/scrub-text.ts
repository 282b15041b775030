import { literalPattern } from '../format.ts';
import { parseIp } from '../ip-address.ts';
import { withoutQuotedSecrets } from '../masking/settings-text.ts';
import { PUBLIC_CONFIGS } from '../protocol/public-configs.ts';
import { escapeName } from '../sasl/scram.ts';
import { STOCK_PHRASES } from './short-names.ts';
import type { StandIns } from './stand-ins.ts';

const WORD = /^[\p{L}\p{N}_$]+(?:[.@-]+[\p{L}\p{N}_$]+)*$/u;

/** Tried in this order at each place in a text. */
const PATTERNS = {
  stock: STOCK_PHRASES.join('|'),
  url: String.raw`\b[A-Za-z][\w+-]{0,30}://[^\s"'<>,;)]*[^\s"'<>,;).]`,
  opaque: String.raw`\barn:aws[^\s"',;)\]]+|\b(?:CN|OU|O|DC|L|ST)=[^,\n]+|(?<![\w.])(?:[A-Z]:)?(?:[/\\][\w.-]+){2,}`,
  principal: String.raw`(?<=\bUser[:.])[^\s,;:)\]'"]*[^\s,;:)\]'".]`,
  ipv6: String.raw`(?<![\w:])[\da-fA-F]{0,4}(?::[\da-fA-F]{0,4}){2,7}(?![\w.])`,
  word: String.raw`User(?=\.)|${WORD.source.slice(1, -1)}`,
};

/** Keeps a URL's scheme and port, and the relation of its host to other mentions of that host. */
export function scrubUrl(text: string, standIns: StandIns): string {
  const [, scheme, address, rest = ''] = /^([\w+-]+:\/\/)(?:[^/@]*@)?([^/?#]+)(.*)$/s.exec(text) ?? [];
  if (address === undefined) return standIns.of('value', text);
  return `${scheme}${standIns.address(address)}${rest.length > 1 ? `/${standIns.of('value', rest)}` : rest}`;
}

function scrubWord(word: string, standIns: StandIns): string {
  const known = standIns.find(word);
  if (known !== undefined) return known;
  if (word.includes('@')) return standIns.of('user', word);
  const code = PUBLIC_CONFIGS.has(word) || /^(org\.apache|javax?|sasl|ssl)\./.test(word);
  if (parseIp(word) || (!code && /\.\p{L}{2,}\d*$/u.test(word))) return standIns.of('host', word);
  // Such as "orders-0", a partition, or "consumer-billing-1".
  const parts = word.split(/([.-])/);
  for (let start = 0; start < parts.length && parts.length < 40 && !code; start += 2) {
    for (let end = parts.length; end > start; end -= 2) {
      const standIn = standIns.find(parts.slice(start, end).join(''));
      if (standIn === undefined) continue;
      const rest = end < parts.length ? parts[end] + scrubWord(parts.slice(end + 1).join(''), standIns) : '';
      return parts.slice(0, start).join('') + standIn + rest;
    }
  }
  return word;
}

/**
 * Returns a function that replaces, in free text, every name that `standIns` holds now, and whatever
 * looks like an address, a URL, a principal or a path.
 */
export function newTextScrubber(standIns: StandIns): (text: string) => string {
  const phrases = standIns
    .list()
    .flatMap(({ kind, original }) => (kind === 'user' ? [original, escapeName(original)] : original))
    .map((name) => name.trim())
    .filter((name) => /[\p{L}\p{N}]/u.test(name) && !WORD.test(name))
    .sort((left, right) => right.length - left.length)
    .map(literalPattern);
  const { stock, ...shapes } = PATTERNS;
  const groups = Object.entries({ stock, phrase: phrases.join('|') || '(?!)', ...shapes });
  const pattern = new RegExp(groups.map(([name, source]) => `(?<${name}>${source})`).join('|'), 'gu');
  return (original) => {
    const text = withoutQuotedSecrets(original);
    let scrubbed = '';
    let at = 0;
    for (const { 0: found, index, groups: is = {} } of text.matchAll(pattern)) {
      scrubbed += text.slice(at, index);
      at = index + found.length;
      if (is.url) scrubbed += scrubUrl(found, standIns);
      else if (is.phrase || is.opaque) scrubbed += standIns.of('value', found);
      else if (is.principal) scrubbed += standIns.of('user', found);
      else if (is.word) scrubbed += scrubWord(found, standIns);
      else scrubbed += is.ipv6 && parseIp(found) ? standIns.of('host', found) : found;
    }
    return scrubbed + text.slice(at);
  };
}
