// Following Fetch sessions is most of the work on a consumer's frames. A filter needs it only once a session is in
// use, and, if it asks for certain topics, only once a Fetch names one of them.
import type { Frame } from '../../shared/capture/frame.ts';
import { layoutOf } from '../../shared/capture/frame-layout.ts';
import { usesFetchSession } from '../../shared/protocol/scan-fetch.ts';
import { scanTopics } from '../../shared/protocol/scan-topics.ts';
import type { TopicNames } from '../../shared/protocol/subjects.ts';
import { mayBeTopicId } from './filter-source.ts';

export class SessionWatch {
  /** A session that began before it was needed can be followed only by reading the packets again. */
  tooLate = false;

  private inUse = false;
  /** Undefined once every session matters. */
  private awaited: readonly string[] | undefined;
  private readonly names: TopicNames;

  constructor(topics: readonly string[] | undefined, names: TopicNames) {
    this.awaited = topics;
    this.names = names;
  }

  get needed(): boolean {
    return this.inUse && !this.awaited;
  }

  /** Whether this Fetch request is the first to use a session. */
  isOpenedBy(bytes: Uint8Array, version: number): boolean {
    return !this.inUse && usesFetchSession(bytes, version);
  }

  /** Until `needed`, for every Fetch frame that `isOpenedBy` or that may name one of the topics. */
  see({ apiKey, version, direction, labels, bytes }: Frame): void {
    const usedBefore = this.inUse;
    this.inUse ||= direction === 'request' && this.isOpenedBy(bytes, version);
    const { awaited } = this;
    const layout = layoutOf(apiKey, version, direction, labels);
    if (!awaited || !layout) return;
    const { names, ids } = scanTopics(bytes, layout);
    const named = ids.map((id) => this.names.nameOf(id));
    if (!named.some(mayBeTopicId) && ![...names, ...ids, ...named].some((topic) => awaited.includes(topic)))
      return;
    this.awaited = undefined;
    this.tooLate = usedBefore;
  }
}
