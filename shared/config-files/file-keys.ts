// Words a problem or a fix in the keys and lines of the user's own file.
import { printable } from '../format.ts';
import type { Phrase } from '../options/phrase.ts';

interface FileKey {
  written: string;
  /** Absent if the file does not set it. */
  line?: number;
  file?: string;
}

/** By Kafka's name for the setting. */
export type FileKeys = Record<string, FileKey>;

const KAFKA_KEY = /(?<![\w.-])(?:bootstrap|security|sasl|ssl)(?:\.[a-z\d]+)+/g;

export function withFileKeys(text: string, keys: FileKeys): string {
  return text.replace(KAFKA_KEY, (key) => keys[key]?.written ?? key);
}

/** Changes only the client's settings: a broker has settings of the same names. */
export function phraseWithFileKeys({ parts }: Phrase, keys: FileKeys): Phrase {
  return {
    parts: parts.map((part) => {
      if (typeof part === 'string' || Array.isArray(part) || part.owner !== 'client') return part;
      const place = part.wording
        .match(KAFKA_KEY)
        ?.map((key) => keys[key])
        .find((each) => each?.line);
      const where = place ? ` (line ${place.line}${place.file ? ` of ${place.file}` : ''})` : '';
      return { ...part, wording: printable(withFileKeys(part.wording, keys) + where) };
    }),
  };
}
