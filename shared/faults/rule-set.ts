import type { Fault } from '../capture/fault.ts';
import { TopicNames } from '../protocol/subjects.ts';
import { type RequestFacts, requestTest } from './request-facts.ts';
import { parseRule, type Rule, requireRules } from './rule.ts';

export interface FaultSetting {
  rule: string;
  on: boolean;
}

export interface FaultStatus extends FaultSetting {
  hits: number;
  /** The hits that remain of its `times`, which switching it on again renews. Null without `times`. */
  left: number | null;
}

export interface ActiveRule extends FaultStatus, Pick<Rule, 'fault' | 'apis'> {
  passes(request: RequestFacts): boolean;
}

export function isArmed({ on, left }: FaultStatus): boolean {
  return on && left !== 0;
}

/** The rules of one proxy, which all its connections share. */
export class FaultRules {
  /** For requests that give a topic by its id. */
  readonly topics = new TopicNames();
  private rules: ActiveRule[] = [];

  get anyOn(): boolean {
    return this.rules.some(({ on }) => on);
  }

  /** Replaces all rules, or none if one is refused. A rule whose text stays keeps its counts. */
  set(settings: readonly FaultSetting[]): void {
    requireRules(settings.map(({ rule }) => rule));
    const parsed = settings.map(({ rule, on }) => ({ rule: rule.trim(), on, ...parseRule(rule) }));
    const former = [...this.rules];
    this.rules = parsed.map(({ rule, on, fault, apis, when, times = null }) => {
      const at = former.findIndex((each) => each.rule === rule);
      const [kept] = at < 0 ? [] : former.splice(at, 1);
      if (!kept) return { rule, on, fault, apis, passes: requestTest(when), hits: 0, left: times };
      return Object.assign(kept, { on, left: on && !kept.on ? times : kept.left });
    });
    for (const removed of former) removed.on = false;
  }

  status(): FaultStatus[] {
    return this.rules.map(({ rule, on, hits, left }) => ({ rule, on, hits, left }));
  }

  /** Whether a request of this API could be hit. */
  concern(apiKey: number): boolean {
    return this.rules.some((rule) => isArmed(rule) && (rule.apis?.has(apiKey) ?? true));
  }

  /** Finds the first rule that passes the request and of which `prepare` can make something, and counts the hit. */
  hit<Result>(
    request: RequestFacts,
    prepare: (fault: Fault, rule: ActiveRule) => Result | undefined,
  ): Result | undefined {
    for (const rule of this.rules) {
      if (!isArmed(rule) || rule.apis?.has(request.apiKey) === false || !rule.passes(request)) continue;
      const result = prepare(rule.fault, rule);
      if (result === undefined) continue;
      rule.hits++;
      if (rule.left !== null) rule.left--;
      return result;
    }
    return undefined;
  }
}
