import type { CaptureEvent, ConnectionEvent } from '../capture/events.ts';
import type { RecordedFrame } from '../conversation/frame.ts';
import { MAX_CLIENT_IDS, MAX_FOLDED_CASES, MAX_LISTED_CONNECTIONS, MAX_OPEN_STORIES } from '../limits.ts';
import { causeOf, mostTelling, patternsOf } from './alike.ts';
import { BlindSpots } from './blind-spots.ts';
import { describeConnection } from './describe-connection.ts';
import { Overview } from './overview.ts';
import type { Claim } from './rule.ts';
import { judge } from './rules/all.ts';
import { brokerOf, clientName, newStory, type Story } from './story.ts';
import { type Lookups, tellEvent, tellFrame } from './tell.ts';

/** A closed connection may still get frames, after a half-close. It is folded once this many more have closed. */
const RECENTLY_CLOSED = 128;

/** A connection, standing for itself and for later ones that went the same way. */
export interface Case {
  story: Story;
  claims: Claim[];
  count: number;
  /** Its own id, then those of the first others. */
  ids: number[];
  /** The names of its clients, if it stands for many whose own cases had no room. */
  crowd?: Set<string>;
}

interface Judged {
  claims: Claim[];
  /** Equal for connections that went the same way. */
  likeness: string;
  stamp: string;
}

/** Keeps the stories of a capture's connections in bounded memory, and judges them. */
export class Casebook {
  readonly overview = new Overview();
  readonly blindSpots = new BlindSpots();
  /** Sound connections whose stories were let go, because too many different ones came after. */
  forgotten = 0;

  private readonly open = new Map<number, Story>();
  private readonly recent = new Map<number, Story>();
  private readonly folded = new Map<string, Omit<Case, 'claims'>>();
  private readonly crowds = new Map<string, Omit<Case, 'claims'>>();
  private namesInCrowds = 0;
  private readonly judged = new WeakMap<Story, Judged>();

  get openCount(): number {
    return this.open.size;
  }

  /** Undefined for a connection that has been folded. */
  find(connection: number): Story | undefined {
    return this.open.get(connection) ?? this.recent.get(connection);
  }

  /** Every story that is still held, those that stand for folded connections included. */
  stories(): Story[] {
    const folded = [...this.folded.values()].map(({ story }) => story);
    return [...this.open.values(), ...this.recent.values(), ...folded];
  }

  begin(connection: number): void {
    this.open.set(connection, newStory(connection));
    if (this.open.size > MAX_OPEN_STORIES) this.foldOldest(this.open);
  }

  addFrame(frame: RecordedFrame, row: number, hasError: boolean, lookups: Lookups): Story | undefined {
    const story = this.find(frame.connection);
    this.overview.now = Math.max(this.overview.now, frame.time);
    this.blindSpots.addFrame(frame);
    if (!story) return undefined;
    const settled = story.served > 0;
    tellFrame(story, frame, row, hasError, lookups);
    if (!settled || frame.notes?.sasl) this.overview.learn(story);
    return story;
  }

  addEvent(event: ConnectionEvent, row: number): Story | undefined {
    const story = this.find(event.connection);
    this.overview.now = Math.max(this.overview.now, event.time);
    this.blindSpots.addEvent(event);
    if (!story) return undefined;
    tellEvent(story, event, row);
    this.overview.learn(story);
    if (event.type === 'close' && this.open.delete(event.connection)) {
      this.recent.set(event.connection, story);
      if (this.recent.size > RECENTLY_CLOSED) this.foldOldest(this.recent);
    }
    return story;
  }

  addCaptureEvent(event: Exclude<CaptureEvent, ConnectionEvent>): void {
    this.blindSpots.addEvent(event);
    if (event.type === 'stop') this.advanceTo(event.time);
    if (event.type === 'notice' && event.code === 'broker-listener-limit') {
      this.overview.unlistenedBroker = event.message;
      this.overview.revision++;
    }
    if (event.type === 'hooks') this.overview.hookedProcesses ??= new Set();
    const { hookedProcesses } = this.overview;
    if (event.type === 'process' && hookedProcesses && hookedProcesses.size < MAX_LISTED_CONNECTIONS)
      hookedProcesses.add(`${event.name} (${event.runtime})`);
    if (event.type !== 'start') return;
    this.overview.setup = { listen: event.listen, targets: event.targets, options: event.options };
  }

  /** Lets time pass without traffic. Returns whether a finding may have come of it. */
  advanceTo(time: number): boolean {
    this.overview.now = Math.max(this.overview.now, time);
    return [...this.open.values()].some(isWaiting);
  }

  claimsOf(story: Story): Claim[] {
    return this.judge(story).claims;
  }

  /** Oldest first. Each open connection is a case of its own. */
  cases(): Case[] {
    const alone = (story: Story): Omit<Case, 'claims'> => ({ story, count: 1, ids: [story.connection] });
    const closed = new Map<string, Omit<Case, 'claims'>>();
    for (const entry of [...this.folded.values(), ...[...this.recent.values()].map(alone)])
      merge(closed, this.judge(entry.story).likeness, entry);
    return [...closed.values(), ...this.crowds.values(), ...[...this.open.values()].map(alone)]
      .map((entry) => ({ ...entry, claims: this.claimsOf(entry.story) }))
      .sort((one, other) => one.story.connection - other.story.connection);
  }

  private judge(story: Story): Judged {
    const { overview } = this;
    const stamp = `${story.revision} ${overview.revision} ${isWaiting(story) ? overview.now : 0}`;
    const known = this.judged.get(story);
    if (known?.stamp === stamp) return known;
    const claims = judge(story, overview);
    const likeness = JSON.stringify([
      clientName(story),
      story.software,
      brokerOf(story),
      story.opened?.nodeId,
      describeConnection(story),
      story.served > 0 || story.close?.by,
      claims.map(({ rule, summary }) => [rule, summary]),
    ]);
    const judged = { claims, likeness, stamp };
    this.judged.set(story, judged);
    return judged;
  }

  private foldOldest(stories: Map<number, Story>): void {
    const [story] = stories.values();
    if (!story) return;
    stories.delete(story.connection);
    merge(this.folded, this.judge(story).likeness, { story, count: 1, ids: [story.connection] });
    if (this.folded.size <= MAX_FOLDED_CASES) return;
    // A quarter goes at once.
    const entries = mostTelling(
      [...this.folded].map(([likeness, entry]) => ({
        ...entry,
        likeness,
        claims: this.claimsOf(entry.story),
      })),
    );
    const leaving = entries.splice((MAX_FOLDED_CASES * 3) / 4);
    const staying = new Set(entries.map(causesOf));
    for (const entry of leaving) {
      this.folded.delete(entry.likeness);
      this.addToCrowd(staying.has(causesOf(entry)) ? causesOf(entry) : patternsOf(entry), entry);
    }
  }

  /** A fault stays counted, with its clients' names, when its connections' stories are let go. */
  private addToCrowd(fault: string, { story, claims, count, ids }: Case): void {
    if (claims.length === 0) {
      this.forgotten += count;
      return;
    }
    const hasRoom = this.crowds.has(fault) || this.crowds.size < MAX_FOLDED_CASES;
    const key = hasRoom ? fault : claims.map(({ rule }) => rule).join();
    const crowd = this.crowds.get(key)?.crowd ?? new Set<string>();
    merge(this.crowds, key, { story, count, ids, crowd });
    if (crowd.has(clientName(story)) || this.namesInCrowds >= MAX_CLIENT_IDS) return;
    crowd.add(clientName(story));
    this.namesInCrowds++;
  }
}

function causesOf({ story, claims }: Case): string {
  return claims.map((claim) => causeOf(claim, story)).join();
}

/** Whether the story's verdict depends on the time. */
function isWaiting(story: Story): boolean {
  const login = story.logins.at(-1);
  return !story.close && (story.served === 0 || (login !== undefined && !login.accepted));
}

function merge(
  cases: Map<string, Omit<Case, 'claims'>>,
  likeness: string,
  added: Omit<Case, 'claims'>,
): void {
  const known = cases.get(likeness);
  if (!known) {
    cases.set(likeness, added);
    return;
  }
  const ids =
    known.ids.length < MAX_LISTED_CONNECTIONS
      ? [...known.ids, ...added.ids].slice(0, MAX_LISTED_CONNECTIONS)
      : known.ids;
  cases.set(likeness, { ...known, count: known.count + added.count, ids });
}
