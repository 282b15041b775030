import type { CheckPlan, CheckReport } from '../../shared/api/check.ts';
import type { EngineApi, Outcome } from '../../shared/api/engine.ts';
import type { ProxyOptions } from '../../shared/api/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Check } from '../check/check.ts';
import { errorReason } from '../system-error.ts';
import { orThrow, outcomeOf } from './outcome.ts';
import type { Source } from './source.ts';

interface Surroundings {
  engine: Pick<EngineApi, 'startProxy' | 'stopProxy'>;
  source(): Source | undefined;
  changed(): void;
}

/** Runs the engine's checks, one at a time. A report lasts as long as the capture that it is about. */
export class CheckRunner {
  private readonly around: Surroundings;
  private check: Check | undefined;
  /** While set, the capture is replaced by the check itself. */
  private restarting = false;

  constructor(around: Surroundings) {
    this.around = around;
  }

  get report(): CheckReport | null {
    return this.check?.report ?? null;
  }

  start(plan: CheckPlan): Promise<Outcome> {
    return outcomeOf(async () => {
      const { engine, source, changed } = this.around;
      if (this.check?.report.running) throw new UserError('A check is still running: cancel it first');
      const running = plan.joinProxy ? source() : undefined;
      const setup = running?.status().recording ? running.capture.setup : undefined;
      if (plan.joinProxy && !setup) throw new UserError('The proxy is no longer running');
      const restart = (options: ProxyOptions): Promise<Source> => this.restart(options, plan);
      const { Check } = await import('../check/check.ts');
      const check = new Check({ ...plan, proxy: setup?.options ?? plan.proxy }, { restart, changed });
      const through = running ?? (await restart(plan.proxy));
      this.check = check;
      void check
        .run(through)
        .catch((error: unknown) => {
          const verdict = { ok: false, summary: `The check broke off: ${errorReason(error)}` };
          Object.assign(check.report, { running: null, verdict });
        })
        // The proxy stays for the user's own client, but not without verification that they never waived.
        .then(() => (check.unverified && check === this.check ? engine.stopProxy() : undefined))
        .finally(changed);
    });
  }

  cancel(): void {
    this.check?.cancel();
  }

  /** The capture is about to go. */
  leave(): void {
    if (this.restarting) return;
    this.cancel();
    this.check = undefined;
  }

  private async restart(options: ProxyOptions, { files }: CheckPlan): Promise<Source> {
    const { engine, source } = this.around;
    this.restarting = this.check?.report.running != null;
    try {
      const outcome = await engine.startProxy(options, files);
      // A check needs no port in particular.
      const busy = !outcome.ok && outcome.option === 'listen' && !options.listen;
      orThrow(busy ? await engine.startProxy({ ...options, listen: '0' }, files) : outcome);
    } finally {
      this.restarting = false;
    }
    const started = source();
    if (!started) throw new UserError('The capture was closed');
    return started;
  }
}
