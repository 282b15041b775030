import { hash } from 'node:crypto';
import { Anonymizer } from '../../shared/anonymize/anonymizer.ts';
import type { ShortNames } from '../../shared/anonymize/short-names.ts';
import { shortenEvent, shortenFrame } from '../../shared/anonymize/shorten-users.ts';
import { type ExportChoices, type ExportPreview, refuseConflicts } from '../../shared/api/export.ts';
import type { Notice } from '../../shared/api/status.ts';
import type { CaptureEvent } from '../../shared/capture/events.ts';
import { type Frame, LABEL } from '../../shared/capture/frame.ts';
import { MAX_COMPARED_BATCHES } from '../../shared/limits.ts';
import { holdsRecords, leaveOutRecords } from '../../shared/records/leave-out.ts';
import type { IdentifyContent } from '../../shared/records/read-batch-facts.ts';
import type { RowSelection } from './selection.ts';
import { findUnconfirmedUsers, type UnconfirmedUsers } from './unconfirmed-users.ts';

/** The notices that are stored in an export, and shown when it is opened. */
export const EXPORT_NOTICES = {
  'export-records-kept': 'This export holds the keys, values and headers of records.',
  'export-records-left-out':
    'This export leaves out the keys, values and headers of records. Their counts and sizes remain.',
  'export-users-shortened':
    'User names that no broker confirmed are shortened to two characters and their length, as one may be a misplaced password.',
  'export-users-kept':
    'User names that no broker confirmed are kept whole, though one may be a misplaced password.',
} as const;

type NoticeCode = keyof typeof EXPORT_NOTICES;

/** These describe one export only, so they do not apply when that file is exported again. */
export function isExportNotice({ code }: Pick<Notice, 'code'>): boolean {
  return Object.hasOwn(EXPORT_NOTICES, code);
}

/** Numbers contents in the order that they first appear. The hashes stay in memory. */
function newContentIds(): IdentifyContent {
  let recent = new Map<string, number>();
  let older = new Map<string, number>();
  let last = 0;
  return (records) => {
    if (recent.size >= MAX_COMPARED_BATCHES) [older, recent] = [recent, new Map()];
    const key = hash('sha256', records, 'base64');
    const id = recent.get(key) ?? older.get(key) ?? ++last;
    recent.set(key, id);
    return id;
  };
}

/** Removes from a capture's entries what must not be exported, and remembers what it found. */
export class Redactor {
  readonly anonymizer: Anonymizer | undefined;
  readonly users: ExportPreview['unconfirmedUsers'];
  /** Undefined when no name needs shortening. */
  readonly shortNames: ShortNames | undefined;
  /** Whether records are kept. Their schemas are kept only with them. */
  readonly records: boolean;

  private readonly contentIds = newContentIds();
  private readonly found = new Set<NoticeCode>();

  /** It learns from the whole capture, so that a name is replaced alike in every part of it. */
  static async prepare(
    selection: RowSelection,
    choices: ExportChoices,
    signal: AbortSignal,
  ): Promise<Redactor> {
    refuseConflicts(choices);
    const redactor = new Redactor(choices, await findUnconfirmedUsers(selection.capture, signal));
    const { anonymizer } = redactor;
    if (anonymizer) await selection.walk(signal, (entry) => anonymizer.learn(entry));
    return redactor;
  }

  private constructor(
    { anonymize, records = false, keepUsers }: ExportChoices,
    unconfirmed: UnconfirmedUsers,
  ) {
    const { names, shortenedBefore } = unconfirmed;
    this.anonymizer = anonymize ? new Anonymizer() : undefined;
    this.records = records;
    if (anonymize) this.users = null;
    else if (names.size > 0) this.users = keepUsers ? 'kept' : 'shortened';
    else this.users = shortenedBefore ? 'shortened' : null;
    this.shortNames = this.users === 'shortened' && names.size > 0 ? names : undefined;
    if (this.users) this.found.add(`export-users-${this.users}`);
  }

  get changesNames(): boolean {
    return this.anonymizer !== undefined || this.shortNames !== undefined;
  }

  /** Whether the frames so far have given cause for this notice. */
  has(code: NoticeCode): boolean {
    return this.found.has(code);
  }

  notices(): Notice[] {
    return [...this.found].sort().map((code) => ({ code, message: EXPORT_NOTICES[code] }));
  }

  frame(original: Frame): Frame {
    const { anonymizer, shortNames, found } = this;
    const bare = this.records ? original : leaveOutRecords(original, this.contentIds);
    if (this.records && !found.has('export-records-kept') && holdsRecords(bare))
      found.add('export-records-kept');
    if (bare !== original || bare.labels & LABEL['records-dropped']) found.add('export-records-left-out');
    if (anonymizer) return anonymizer.frame(bare);
    return shortNames ? shortenFrame(bare, shortNames) : bare;
  }

  event(event: CaptureEvent): CaptureEvent {
    if (this.anonymizer) return this.anonymizer.event(event);
    return this.shortNames ? shortenEvent(event, this.shortNames) : event;
  }
}
