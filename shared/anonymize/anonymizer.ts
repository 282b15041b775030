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

  /** Names whose field does not say what they are. They wait, in case another field does. */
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
