// Masks a password that was given as the user name or the authorization id, in PLAIN or SCRAM.
//
// One connection cannot show this. The evidence is in other logins, earlier or later, and so is the proof that a
// name is harmless. A name is *confirmed* once a broker accepts it or sends a salt for it. Every login with an
// unconfirmed name is remembered, and its frames are masked or restored in the log as evidence arrives. A restored
// frame is byte for byte what it would have been if it had never been masked, so the log never reveals that an
// accepted password equals a readable name.
import { copyOf } from '../../shared/bytes.ts';
import type { Frame } from '../../shared/capture/frame.ts';
import type { SaslFacts } from '../../shared/capture/sasl-facts.ts';
import { MASKED_TEXT } from '../../shared/masking/mask.ts';
import { type Hidden, hideNames, isNamedLogin } from '../../shared/observer/hide-names.ts';
import { holdsSecretSetting, partsAfterName } from '../../shared/secret-text.ts';
import { jsonBytes } from './format.ts';
import type { SecretIds } from './secret-ids.ts';

/** How many different unconfirmed logins, and how many bytes of their frames, later evidence can still reach. */
const MAX_UNCONFIRMED_LOGINS = 2048;
const MAX_UNCONFIRMED_BYTES = 4 * 1024 * 1024;
/** Spaces after the notes of a remembered frame, for what masking adds to them. */
const SPARE_NOTE_BYTES = 256;
const NOTHING_HIDDEN: Hidden = { names: [], swapped: false };

/** A frame as it goes into the log. */
export interface Entry {
  frame: Frame;
  notes: Uint8Array | undefined;
}

interface Name {
  text: string;
  /** Of the name, and of each part of it that could be a password. */
  fingerprints: string[];
  holdsSetting: boolean;
}

/** All logins with the same names and password, of which one name or both are unconfirmed. */
interface UnconfirmedLogin {
  names: Name[];
  password: string | undefined;
  hidden: Hidden;
  /** False once its names are confirmed, or too many other logins have come after it. */
  remembered: boolean;
  /** Each frame as it arrived, with the offset of its entry in the log. */
  frames: { frame: Frame; offset: number }[];
}

function namesOf({ user, authorizationId }: SaslFacts): string[] {
  return [user, authorizationId].flatMap((name) => (name && name !== MASKED_TEXT ? name : []));
}

/** The name itself, the name without quotes, and its parts that follow a separator. */
function partsOf(name: string): string[] {
  const unquoted = (text: string): string => text.trim().replace(/^["'“‘](.*)["'”’]$/s, '$1');
  const parts = [name, ...partsAfterName(name)];
  return [...new Set([...parts, ...parts.map(unquoted)])].filter(Boolean);
}

/** The entry has the same length whatever is hidden, so that it can be replaced in place. */
function paddedEntry(original: Frame, hidden: Hidden): Entry {
  const frame = hideNames(original, hidden);
  const notes = Buffer.alloc(jsonBytes(original.notes ?? {}).length + SPARE_NOTE_BYTES, ' ');
  const whole = jsonBytes(frame.notes ?? {});
  // An error can quote a name any number of times. Its bytes are masked even if the ranges find no room.
  notes.set(whole.length <= notes.length ? whole : jsonBytes({ ...frame.notes, masks: undefined }));
  return { frame, notes };
}

export class MisplacedPasswords {
  private readonly secrets: SecretIds;
  private readonly replace: (offset: number, entry: Entry) => void;
  /** Fingerprints of the names that a broker accepted or sent a salt for, and of the passwords that it accepted. */
  private readonly confirmedNames = new Set<string>();
  private readonly acceptedPasswords = new Set<string>();
  private readonly unconfirmed = new Map<string, UnconfirmedLogin>();
  /** The login that is under way on each connection. */
  private readonly current = new Map<number, { facts: SaslFacts; login: UnconfirmedLogin | undefined }>();
  /** By a frame's facts, the login whose names it may hold. A full capture stores a frame later, if at all. */
  private readonly naming = new WeakMap<SaslFacts, UnconfirmedLogin>();
  private rememberedBytes = 0;
  private reviewedKnowledge = 0;

  constructor(secrets: SecretIds, replace: (offset: number, entry: Entry) => void) {
    this.secrets = secrets;
    this.replace = replace;
  }

  /** Takes every frame as it comes, whether or not it will be stored. */
  learn({ notes, connection }: Frame): void {
    if (!notes?.sasl && !notes?.login) return;
    const { sasl } = notes;
    if (sasl && isNamedLogin(sasl)) this.current.set(connection, { facts: sasl, login: this.loginFor(sasl) });
    const facts = this.current.get(connection)?.facts;
    if (facts && notes.login === 'accepted') {
      this.confirm(namesOf(facts));
      const password = this.secrets.fingerprintOf(facts.secretId);
      if (password) this.acceptedPasswords.add(password);
      this.current.delete(connection);
    } else if (facts?.user && sasl?.step === 'server-first') this.confirm([facts.user]);
    this.review();
    // Names stand in the client's first token, and a broker's error may quote them.
    const login = this.current.get(connection)?.login;
    if (login && sasl && (isNamedLogin(sasl) || sasl.step === 'error')) this.naming.set(sasl, login);
  }

  /** The entry to store for a frame that has been passed to `learn`, now or earlier. */
  entryFor(frame: Frame): Entry {
    const login = this.loginNamedIn(frame);
    return login ? paddedEntry(frame, login.hidden) : { frame, notes: frame.notes && jsonBytes(frame.notes) };
  }

  /** The entry for this frame was written at `offset`. */
  stored(frame: Frame, offset: number): void {
    const login = this.loginNamedIn(frame);
    if (!login?.remembered || this.rememberedBytes + frame.bytes.length > MAX_UNCONFIRMED_BYTES) return;
    this.rememberedBytes += frame.bytes.length;
    login.frames.push({ frame: { ...frame, bytes: copyOf(frame.bytes) }, offset });
  }

  closed(connection: number): void {
    this.current.delete(connection);
  }

  private loginNamedIn({ notes }: Frame): UnconfirmedLogin | undefined {
    return notes?.sasl && this.naming.get(notes.sasl);
  }

  private confirm(names: readonly string[]): void {
    for (const name of names) this.confirmedNames.add(this.secrets.fingerprint(name));
  }

  private isUnconfirmed({ fingerprints: [whole = ''] }: Name): boolean {
    return !this.confirmedNames.has(whole);
  }

  private loginFor(facts: SaslFacts): UnconfirmedLogin | undefined {
    const { secrets, unconfirmed } = this;
    const key = JSON.stringify([facts.user, facts.authorizationId, facts.secretId]);
    const known = unconfirmed.get(key);
    if (known) return known;
    const names = namesOf(facts).map((text) => ({
      text,
      fingerprints: partsOf(text).map((part) => secrets.fingerprint(part)),
      holdsSetting: holdsSecretSetting(text),
    }));
    if (!names.some((name) => this.isUnconfirmed(name))) return undefined;
    const password = secrets.fingerprintOf(facts.secretId);
    const login: UnconfirmedLogin = { names, password, hidden: NOTHING_HIDDEN, remembered: true, frames: [] };
    login.hidden = this.judge(login);
    unconfirmed.set(key, login);
    const [oldest] = unconfirmed.keys();
    if (oldest && unconfirmed.size > MAX_UNCONFIRMED_LOGINS) this.forget(oldest);
    return login;
  }

  private judge({ names, password = '' }: UnconfirmedLogin): Hidden {
    const { secrets, confirmedNames, acceptedPasswords } = this;
    const doubtful = names.filter((name) => this.isUnconfirmed(name));
    // If this password was accepted too, saying that it is a user's name would give it away.
    const passwordIsName = confirmedNames.has(password) && !acceptedPasswords.has(password);
    const hidden = doubtful.filter(
      ({ fingerprints, holdsSetting }) =>
        passwordIsName || holdsSetting || fingerprints.some((fingerprint) => secrets.has(fingerprint)),
    );
    const [user] = names;
    const swapped =
      user !== undefined &&
      hidden.includes(user) &&
      (passwordIsName || acceptedPasswords.has(user.fingerprints[0] ?? ''));
    return { names: hidden.map(({ text }) => text), swapped };
  }

  /** Brings the log in line with what is known now. */
  private review(): void {
    const knowledge = this.secrets.count + this.confirmedNames.size + this.acceptedPasswords.size;
    if (knowledge === this.reviewedKnowledge) return;
    this.reviewedKnowledge = knowledge;
    for (const [key, login] of this.unconfirmed) {
      const hidden = this.judge(login);
      if (
        hidden.swapped !== login.hidden.swapped ||
        hidden.names.join('\0') !== login.hidden.names.join('\0')
      ) {
        login.hidden = hidden;
        for (const { frame, offset } of login.frames) this.replace(offset, paddedEntry(frame, hidden));
      }
      if (!login.names.some((name) => this.isUnconfirmed(name))) this.forget(key);
    }
  }

  private forget(key: string): void {
    const login = this.unconfirmed.get(key);
    if (!login) return;
    for (const { frame } of login.frames.splice(0)) this.rememberedBytes -= frame.bytes.length;
    login.remembered = false;
    this.unconfirmed.delete(key);
  }
}
