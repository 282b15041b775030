// An *episode* is one problem of one client library with one subject, from its first sign until it ends.
import { MAX_LISTED_CONNECTIONS } from '../../limits.ts';
import { RECOVERY_MS } from '../../protocol/routine-errors.ts';
import type { AnalyserFinding } from '../analyser.ts';
import { familyOf } from '../clients.ts';
import { type ConnectionHistory, listConnection } from '../history.ts';

/** Of one kind, in one cluster. */
const MAX_EPISODES = 1000;
const LASTING_MS = 5000;
const LASTING_SIGNS = 3;
const CHECKS_AFTER_SIGN = 256;
const LATER_CHECK_INTERVAL = 256;

export interface Episode<Detail> {
  readonly key: string;
  /** What `Episodes.about` finds it by. */
  readonly label: string;
  histories: [ConnectionHistory, ...ConnectionHistory[]];
  /** Those of its first sign. */
  frames: number[];
  count: number;
  firstTime: number;
  lastTime: number;
  ended: boolean;
  detail: Detail;
}

export interface Sign {
  history: ConnectionHistory;
  time: number;
  frames: number[];
}

/** Sets a key as the newest of a map, and drops the oldest past the limit. */
export function remember<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, limit: number): void {
  map.delete(key);
  map.set(key, value);
  if (map.size <= limit) return;
  for (const oldest of map.keys()) {
    map.delete(oldest);
    return;
  }
}

export class Episodes<Detail> {
  private readonly byKey = new Map<string, Episode<Detail>>();
  private readonly byLabel = new Map<string, Episode<Detail>[]>();
  private sinceSign = 0;

  get isEmpty(): boolean {
    return this.byKey.size === 0;
  }

  all(): Episode<Detail>[] {
    return [...this.byKey.values()];
  }

  open(): Episode<Detail>[] {
    return this.all().filter(({ ended }) => !ended);
  }

  about(label: string): readonly Episode<Detail>[] {
    return this.byLabel.get(label) ?? [];
  }

  /** Counts a sign. `detail` is kept only from the first. An episode that had ended begins again. */
  add(name: string, { history, time, frames }: Sign, detail: Detail, label = name): Episode<Detail> {
    const key = `${familyOf(history).name} ${name}`;
    const episode = this.byKey.get(key) ?? {
      key,
      label,
      histories: [history],
      frames,
      count: 0,
      firstTime: time,
      lastTime: time,
      ended: false,
      detail,
    };
    listConnection(episode.histories, history, MAX_LISTED_CONNECTIONS);
    episode.count++;
    episode.lastTime = time;
    episode.ended = false;
    this.sinceSign = 0;
    if (episode.count === 1) this.keep(episode);
    return episode;
  }

  delete({ key, label }: Episode<Detail>): void {
    this.byKey.delete(key);
    const others = this.about(label).filter((episode) => episode.key !== key);
    if (others.length > 0) this.byLabel.set(label, others);
    else this.byLabel.delete(label);
  }

  /** Whether to decode a successful response in search of a recovery: each one at first, and then a sample. */
  isWorthChecking(): boolean {
    if (this.isEmpty) return false;
    return this.sinceSign++ < CHECKS_AFTER_SIGN || this.sinceSign % LATER_CHECK_INTERVAL === 0;
  }

  /** Ends those of this client that it has outlasted, given that it is still at the same work. */
  endQuiet(
    history: ConnectionHistory,
    time: number,
    applies: (detail: Detail) => boolean = () => true,
  ): void {
    for (const episode of this.byKey.values())
      if (!episode.ended && isQuiet(episode, time) && applies(episode.detail) && involves(episode, history))
        episode.ended = true;
  }

  take(other: Episodes<Detail>): void {
    for (const [key, episode] of other.byKey) if (!this.byKey.has(key)) this.keep(episode);
  }

  /** When full, makes room only at the cost of one that has ended or gone quiet: a wide fault must not evict its own signs. */
  private keep(episode: Episode<Detail>): void {
    if (this.byKey.size >= MAX_EPISODES) {
      const stale = this.all().find((each) => each.ended || isQuiet(each, episode.firstTime));
      if (!stale) return;
      this.delete(stale);
    }
    this.byKey.set(episode.key, episode);
    this.byLabel.set(episode.label, [...this.about(episode.label), episode]);
  }
}

/** Whether it has gone on for longer than a moved leader or a dropped connection does. */
export function hasLasted({ count, firstTime, lastTime }: Episode<unknown>): boolean {
  return count >= LASTING_SIGNS && lastTime - firstTime >= LASTING_MS;
}

export function isQuiet({ lastTime }: Episode<unknown>, time: number): boolean {
  return time - lastTime >= RECOVERY_MS;
}

export function involves({ histories }: Episode<unknown>, { clientId }: ConnectionHistory): boolean {
  return histories.some((history) => history.clientId === clientId);
}

/** What every finding takes from its episode. */
export function basisOf({
  key,
  histories,
  frames,
  ended,
}: Episode<unknown>): Pick<AnalyserFinding, 'key' | 'histories' | 'frames' | 'resolved'> {
  return { key, histories, frames, resolved: ended };
}

/** Episodes that give one finding. */
export type Cause<Detail> = [Episode<Detail>, ...Episode<Detail>[]];

export function byCause<Detail>(
  episodes: Episode<Detail>[],
  causeOf: (detail: Detail) => string,
): Cause<Detail>[] {
  const causes = new Map<string, Cause<Detail>>();
  for (const episode of episodes) {
    const cause = `${familyOf(episode.histories[0]).name} ${causeOf(episode.detail)}`;
    const known = causes.get(cause);
    if (known) known.push(episode);
    else causes.set(cause, [episode]);
  }
  return [...causes.values()];
}

/** The key leaves out the subject, so the finding's summary must tell causes apart. */
export function basisOfAll(episodes: Cause<unknown>): ReturnType<typeof basisOf> {
  const [
    {
      histories: [first],
      frames,
    },
  ] = episodes;
  const others = new Set(episodes.flatMap(({ histories }) => histories));
  others.delete(first);
  const resolved = episodes.every(({ ended }) => ended);
  return { key: familyOf(first).name, histories: [first, ...others], frames, resolved };
}
