// Takes names out of a capture before it is shared. To *scrub* a frame or an event is to replace each user, host,
// client, topic, group and other value with its *stand-in*, such as `user-1`, which is the same everywhere in the
// export. *Vocabulary* is text that belongs to the protocol, and stays. An export that is not anonymised only
// *shortens* the user names that no broker confirmed (`shorten-users.ts`), as they may be misplaced passwords.
import type { CaptureEvent } from '../capture/events.ts';
import type { Frame } from '../capture/frame.ts';
import { scrubEvent } from './scrub-event.ts';
import { scrubFrame } from './scrub-frame.ts';
import { newTextScrubber, scrubUrl } from './scrub-text.ts';
import type { Scrubber } from './scrubber.ts';
import { StandIns } from './stand-ins.ts';

/**
 * Replaces names with stand-ins. An error text may mention a name before the field that holds it, so the
 * whole capture goes through `learn` first.
 */
export class Anonymizer {
  readonly standIns = new StandIns();

  /** Names from fields of no known kind. They get their stand-ins last, as another field may show their kind. */
  private readonly unsorted = new Set<string>();
  private readonly learner: Scrubber = {
    name: (kind, name) => {
      if (kind === 'value') this.unsorted.add(name);
      else this.standIns.of(kind, name);
      return name;
    },
    address: (address) => this.address(address),
    text: (text) => text,
  };
  private scrubber: Scrubber | undefined;

  learn(entry: Frame | CaptureEvent): void {
    if ('type' in entry) scrubEvent(entry, this.learner);
    else scrubFrame(entry, this.learner);
  }

  frame(frame: Frame): Frame {
    return scrubFrame(frame, this.ready());
  }

  event(event: CaptureEvent): CaptureEvent {
    return scrubEvent(event, this.ready());
  }

  private ready(): Scrubber {
    if (this.scrubber) return this.scrubber;
    const { standIns } = this;
    for (const name of this.unsorted) standIns.of('value', name);
    this.scrubber = {
      name: (kind, name) => standIns.of(kind, name),
      address: (address) => this.address(address),
      text: newTextScrubber(standIns),
    };
    return this.scrubber;
  }

  private address(list: string): string {
    if (/^\w+:\/\/[^\s,]+$/.test(list)) return scrubUrl(list, this.standIns);
    return list.replace(/[^\s,="']+/g, (item) =>
      item.includes('://') ? scrubUrl(item, this.standIns) : this.standIns.address(item),
    );
  }
}
