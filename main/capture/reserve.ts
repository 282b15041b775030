// The *reserve* is the room that a full capture still has for *incidents*: logins, errors and closes. Any incident
// may use its first quarter. The rest is for incidents that differ from those in the log, by kind or by a *trait*
// such as client or user. The more values of a trait the log has, the less room the next may use. So a retry storm,
// whether of one client or of a thousand, leaves room for a different failure.

import { decodeFrame } from '../../shared/capture/decode.ts';
import type { CaptureEvent } from '../../shared/capture/events.ts';
import type { Frame } from '../../shared/capture/frame.ts';
import { findSubjects, TopicNames } from '../../shared/protocol/subjects.ts';
import { asText } from '../../shared/protocol/value.ts';

const OPEN_SHARE = 0.25;
/** Incidents that are not failures may use a further quarter at most. */
const HEALTHY_SHARE = 0.25;
/** Once the log has this many values of a trait, a further value has half the room that the first had. */
const HALVING_VALUES = 4;
const MAX_VALUE_LENGTH = 300;
const NO_NAMES = new TopicNames();

/** Who was involved and what it was about: `client`, `user`, `broker`, … */
export type Traits = Record<string, string>;

/** A login, an error or a close, with what led to it. */
export interface Incident {
  /** What happened, whoever it happened to. */
  kind: string;
  traits: Traits;
  failed: boolean;
  bytes: number;
}

/** Describes an incident by its distinct steps, and by the broker's messages and the names in those steps. */
export function describeSteps(steps: (Frame | CaptureEvent)[]): Pick<Incident, 'kind' | 'traits'> {
  const names = new Set<string>();
  const traits: Traits = {};
  for (const step of steps) {
    if ('type' in step) {
      const details = ['by', 'code', 'leg', 'step', 'alert', 'cause'].map((key) => Reflect.get(step, key));
      names.add([step.type, ...details].join());
      continue;
    }
    const { apiKey, version, direction, notes } = step;
    const { body, layout, errors } = decodeFrame(step);
    const { mechanism, flaws, reply } = notes?.sasl ?? {};
    const codes = [...new Set(errors.map(({ code }) => code))].sort();
    const sasl = [mechanism, notes?.sasl?.step, flaws?.map(({ kind }) => kind)];
    names.add([apiKey, version, direction, codes, sasl, !!notes?.problem, notes?.foreign].join());
    const said = asText(body.ErrorMessage) ?? asText(body.Mechanism) ?? (reply && JSON.stringify(reply));
    if (said) traits.said = said;
    if (layout && direction === 'request')
      traits.about = JSON.stringify(findSubjects(body, layout.body, NO_NAMES));
    const topic = errors[0]?.within.map((struct) => NO_NAMES.of(struct) ?? asText(struct.TopicId)).join();
    if (topic) traits.topic = topic;
  }
  return { kind: [...names].sort().join(' '), traits };
}

export class Reserve {
  private readonly size: number;
  private spent = 0;
  /** By kind and trait, the values that the log holds. It grows only with `spent`. */
  private readonly logged = new Map<string, Set<string>>();

  constructor(size: number) {
    this.size = size;
  }

  /** Takes room for an incident. False if the share of the reserve that it may use is spent. */
  admit({ kind, traits, failed, bytes }: Incident): boolean {
    const own = Object.entries(traits).map(([name, value]) => [name, value.slice(0, MAX_VALUE_LENGTH)]);
    const values = [...own, ['all', own.join()]].map(([name, value = '']) => {
      const key = `${kind} ${name}`;
      return { key, value, known: this.logged.get(key) ?? new Set<string>() };
    });
    const fewest = Math.min(...values.map(({ value, known }) => (known.has(value) ? Infinity : known.size)));
    const share = OPEN_SHARE + (failed ? 1 - OPEN_SHARE : HEALTHY_SHARE) / (1 + fewest / HALVING_VALUES);
    if (!this.take(bytes, share)) return false;
    for (const { key, value, known } of values) this.logged.set(key, known.add(value));
    return true;
  }

  take(bytes: number, share = 1): boolean {
    if (this.spent + bytes > this.size * share) return false;
    this.spent += bytes;
    return true;
  }

  /** The log has room again. */
  refill(): void {
    this.spent = 0;
    this.logged.clear();
  }
}
