// A user name that no broker confirmed may be a password that was typed in the wrong place.

import { MASKED_TEXT } from '../masking/mask.ts';
import { escapeName } from '../sasl/scram.ts';

/** The short form keeps a name's first characters, which would reveal all of a name shorter than this. */
const SHORTEST_NAME = 3;
const PUBLIC_NAMES = [MASKED_TEXT, '$ConnectionString'];
/** Replacing a user called "password" in a broker's fixed words would give the name away, and lose the finding. */
export const STOCK_PHRASES = [
  'Authentication failed',
  'Invalid username or password',
  'during authentication',
  'during re-authentication',
  'due to invalid credentials with SASL mechanism',
  'Cannot change principals',
  'Session too short',
  'Too many connects',
  'Access denied',
  'authorization failed',
];
/** Such a name also turns up inside other words, where it is not the name. */
const LIKE_A_WORD = /^(\p{L}{1,11}|.{1,5})$/su;
const LETTER = /\p{L}/u;

/** The short form of each name, such as `hu...(7)`. Names that would look alike are numbered: `hu...(7)#2`. */
export class ShortNames {
  private readonly shortForms = new Map<string, string>();
  /** The replacement for each piece of text. A piece that must stay maps to itself. */
  private readonly pieces = new Map<string, string>();
  /** The lengths of the pieces, longest first, by how they start. */
  private readonly lengths = new Map<string, number[]>();

  /** `kept` are the names that stay as they are, also where they hold a shortened one. */
  constructor(names: Iterable<string>, kept: ReadonlySet<string>) {
    const uses = new Map<string, number>();
    for (const name of names) {
      const characters = [...name];
      if (characters.length < SHORTEST_NAME || kept.has(name) || PUBLIC_NAMES.includes(name)) continue;
      const stem = `${characters.slice(0, 2).join('')}...(${characters.length})`;
      let short: string;
      do {
        const use = (uses.get(stem) ?? 0) + 1;
        uses.set(stem, use);
        short = use === 1 ? stem : `${stem}#${use}`;
      } while (kept.has(short));
      this.shortForms.set(name, short);
      this.addPiece(escapeName(name), escapeName(short));
    }
    for (const [name, short] of this.shortForms) this.addPiece(name, short);
    for (const piece of [...kept, ...STOCK_PHRASES]) this.addPiece(piece, piece);
  }

  get size(): number {
    return this.shortForms.size;
  }

  /** For a field that holds a user name and nothing else. */
  name(name: string): string {
    return this.shortForms.get(name) ?? name;
  }

  /** Shortens the names wherever they occur in a text. */
  text(text: string): string {
    let shortened = '';
    let copied = 0;
    for (let at = 0; at + SHORTEST_NAME <= text.length; at++) {
      const piece = this.pieceAt(text, at);
      if (piece === undefined) continue;
      shortened += text.slice(copied, at) + this.pieces.get(piece);
      copied = at + piece.length;
      at = copied - 1;
    }
    return shortened + text.slice(copied);
  }

  private pieceAt(text: string, at: number): string | undefined {
    const joins = (place: number): boolean =>
      LETTER.test(text[place - 1] ?? '') && LETTER.test(text[place] ?? '');
    return this.lengths
      .get(text.slice(at, at + SHORTEST_NAME))
      ?.map((length) => text.slice(at, at + length))
      .find(
        (piece) =>
          this.pieces.has(piece) && !(LIKE_A_WORD.test(piece) && (joins(at) || joins(at + piece.length))),
      );
  }

  private addPiece(piece: string, replacement: string): void {
    this.pieces.set(piece, replacement);
    const start = piece.slice(0, SHORTEST_NAME);
    const lengths = new Set(this.lengths.get(start)).add(piece.length);
    this.lengths.set(
      start,
      [...lengths].sort((one, other) => other - one),
    );
  }
}
