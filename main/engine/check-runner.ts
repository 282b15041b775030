import type { CheckPlan, CheckReport } from '../../shared/api/check.ts';
import type { EngineApi, Outcome } from '../../shared/api/engine.ts';
import { type NamedCapture, ORDER_LAPSED } from '../../shared/api/named-capture.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Source } from '../capture/source.ts';
import type { Check } from '../check/check.ts';
import { orThrow, outcomeOf } from '../outcome.ts';
import { errorReason } from '../system-error.ts';

interface ConfigEnvironment {
  engine: Pick<EngineApi, 'startProxy'>;
  source(): Source | undefined;
  capture(): NamedCapture;
  changed(): void;
}

/** Runs the engine's checks, one at a time. A report lasts as long as the capture that it is about. */
export class CheckRunner {
  private readonly around: ConfigEnvironment;
  private check: Check | undefined;
  private starting = false;
  /** While set, the capture is replaced by the check itself. */
  private restarting = false;

  constructor(around: ConfigEnvironment) {
    this.around = around;
  }

  get report(): CheckReport | null {
    return this.check?.report ?? null;
  }

  start(plan: CheckPlan, capture: NamedCapture): Promise<Outcome> {
    return outcomeOf(async () => {
      if (this.starting || this.check?.report.running)
        throw new UserError('A check is still running: cancel it first');
      this.starting = true;
      try {
        const [check, source] = await this.prepare(plan, capture);
        this.check = check;
        void this.run(check, source);
      } finally {
        this.starting = false;
      }
    });
  }

  cancel(): void {
    this.check?.cancel();
  }

  /** Call before the capture is closed or replaced. */
  leave(): void {
    if (this.restarting) return;
    this.cancel();
    this.check = undefined;
  }

  private async prepare(plan: CheckPlan, capture: NamedCapture): Promise<[Check, Source]> {
    const { Check } = await import('../check/check.ts');
    const { source, changed } = this.around;
    if (capture !== this.around.capture()) throw new UserError(ORDER_LAPSED);
    const joined = plan.joinProxy ? source() : undefined;
    const setup = joined?.status().recording ? joined.capture.setup : undefined;
    if (plan.joinProxy && !setup) throw new UserError('The proxy is no longer running');
    // A check may replace the capture that the user named, and after that only its own.
    let replaceable = capture;
    const restart = async (options: ProxyOptions): Promise<Source> => {
      const started = await this.restart(options, plan, replaceable);
      replaceable = this.around.capture();
      return started;
    };
    const check = new Check({ ...plan, proxy: setup?.options ?? plan.proxy }, { restart, changed });
    return [check, joined ?? (await restart(plan.proxy))];
  }

  private async run(check: Check, source: Source): Promise<void> {
    const { changed } = this.around;
    try {
      await check.run(source);
    } catch (error) {
      check.report.running = null;
      check.report.verdict = { ok: false, summary: `The check broke off: ${errorReason(error)}` };
    }
    // The proxy normally stays up for the user's own client. It is stopped for good if the check skipped
    // certificate verification, since the user never agreed to that.
    if (check.unverified && check === this.check) await this.around.source()?.stop();
    changed();
  }

  private async restart(options: ProxyOptions, { files }: CheckPlan, capture: NamedCapture): Promise<Source> {
    const { engine, source } = this.around;
    this.restarting = this.check?.report.running != null;
    try {
      const outcome = await engine.startProxy(options, files, capture);
      // A check needs no port in particular.
      const busy = !outcome.ok && outcome.option === 'listen' && !options.listen;
      orThrow(busy ? await engine.startProxy({ ...options, listen: '0' }, files, capture) : outcome);
    } finally {
      this.restarting = false;
    }
    const started = source();
    if (!started) throw new UserError('The capture was closed');
    return started;
  }
}
