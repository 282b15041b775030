import type { FaultSetting } from '../faults/rule-set.ts';
import type { FaultSuggestion } from '../faults/suggestions.ts';
import type { Outcome } from './engine.ts';
import type { NamedCapture } from './named-capture.ts';

/** The rules in force, with their hits, are in `CaptureStatus.faults`. They end with their proxy, and are never stored. */
export interface FaultsApi {
  /**
   * Replaces the rules of the running proxy, at once and also for its open connections. A rule whose text stays
   * keeps its hits. If one is refused, none changes.
   */
  setFaults(rules: FaultSetting[], capture: NamedCapture): Promise<Outcome>;
  /** The rules that would hit the next request like this row's. A response stands for its request. */
  faultsFor(row: number): Promise<FaultSuggestion[]>;
}
