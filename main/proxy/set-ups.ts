// Keeps the proxy's set-ups in a file, for the desktop app and the web server alike.
import * as z from 'zod/mini';
import { namedSetUp, type SetUp, type SetUpHostApi, setUp } from '../../shared/api/set-ups.ts';
import { looksSecret } from '../../shared/secret-text.ts';
import { UserError } from '../../shared/user-error.ts';
import { answerOf, outcomeOf } from '../outcome.ts';
import { readOwnFile, writeOwnFile } from '../small-file.ts';
import { parseSettings } from './settings.ts';

const MAX_NAME_LENGTH = 60;
const CERTIFICATES = /-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g;

const stored = z.object({ version: z.literal(1), last: z.optional(setUp), named: z.array(namedSetUp) });

/** Options that do not parse are refused, as they may be a secret that was pasted into the wrong field. */
function publicPart({ options, files, ca }: SetUp): SetUp {
  parseSettings(options);
  if (looksSecret(JSON.stringify(options)))
    throw new UserError('A field holds a token or key, which is never saved');
  return { options, files, ca: ca?.match(CERTIFICATES)?.join('\n') };
}

export function setUpCalls(path: string): SetUpHostApi {
  const read = (): z.infer<typeof stored> => readOwnFile(path, stored) ?? { version: 1, named: [] };
  return {
    setUps: () =>
      answerOf(async () => {
        const { last, named } = read();
        return { last, named };
      }),
    saveSetUp: (typed, given) =>
      outcomeOf(() => {
        const [all, kept, name] = [read(), publicPart(given), typed?.trim()];
        if (name === undefined) return writeOwnFile(path, { ...all, last: kept });
        if (name === '' || name.length > MAX_NAME_LENGTH)
          throw new UserError(`A set-up needs a name of up to ${MAX_NAME_LENGTH} characters`);
        const others = all.named.filter((other) => other.name !== name);
        writeOwnFile(path, { ...all, named: [{ name, ...kept }, ...others] });
      }),
    removeSetUp: (name) =>
      outcomeOf(() => {
        const all = read();
        writeOwnFile(path, { ...all, named: all.named.filter((other) => other.name !== name) });
      }),
  };
}
