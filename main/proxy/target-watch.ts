// Finds out whether a proxy's targets can be reached, before any client tries. It only opens a TCP connection and
// closes it, and records nothing: rows and findings are about clients.
import { type Address, formatAddress } from '../../shared/address.ts';
import { dial } from './dial.ts';
import { lookupFor } from './keep-hosts.ts';
import { type ProxySettings, routeFor } from './settings.ts';

/** A target that drops packets is reported after this long, well before its dial gives up. */
const PATIENCE_MS = 1500;
const RETRY_MS = 1000;

export class TargetWatch {
  /** Why no target can be reached, while none can. */
  unreachable: string | undefined;

  private readonly settings: ProxySettings;
  private readonly changed: () => void;
  private readonly stopping = new AbortController();
  private retry: NodeJS.Timeout | undefined;
  private probing = false;

  constructor(settings: ProxySettings, changed: () => void) {
    this.settings = settings;
    this.changed = changed;
    this.look();
  }

  /** Dials until a target answers. After that, a broker sees no more of it until the next call. */
  look(): void {
    if (this.probing || this.stopping.signal.aborted) return;
    this.probing = true;
    void this.probe();
  }

  stop(): void {
    this.stopping.abort();
    clearTimeout(this.retry);
  }

  private async probe(): Promise<void> {
    const { targets } = this.settings;
    const silent = `${targets.map(formatAddress).join(', ')}: no answer yet`;
    const patience = setTimeout(() => this.report(this.unreachable ?? silent), PATIENCE_MS);
    const failure = await Promise.any(targets.map((target) => this.reach(target))).then(
      () => undefined,
      ({ errors }: AggregateError) => errors.join('; '),
    );
    clearTimeout(patience);
    this.report(failure);
    this.probing = failure !== undefined && !this.stopping.signal.aborted;
    if (this.probing) this.retry = setTimeout(() => this.probe(), RETRY_MS);
  }

  /** Rejects with the reason, as text. */
  private async reach(target: Address): Promise<void> {
    const { routes, keepHosts } = this.settings;
    const routed = routeFor(target, routes);
    const result = await dial(
      routed,
      () => false,
      this.stopping.signal,
      lookupFor(target, routed, keepHosts),
    );
    if (!result.ok) return Promise.reject(`${formatAddress(routed)}: ${result.message}`);
    result.socket.destroy();
  }

  private report(unreachable: string | undefined): void {
    if (unreachable === this.unreachable || this.stopping.signal.aborted) return;
    this.unreachable = unreachable;
    this.changed();
  }
}
