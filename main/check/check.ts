// Tries a login with KafkaJS through Kaftap's own proxy, stage by stage.
import { parseAddressList } from '../../shared/address.ts';
import type { CheckPlan, CheckReport, CheckStageId, ConfigNotes } from '../../shared/api/check.ts';
import { secretName } from '../../shared/client-config/login.ts';
import { CHECK_CLIENT_ID } from '../../shared/clients/check.ts';
import { JAVA } from '../../shared/clients/java.ts';
import { LIBRDKAFKA } from '../../shared/clients/librdkafka.ts';
import type { ConnectionHistory } from '../../shared/diagnosis/history.ts';
import { counted, listed, printable } from '../../shared/format.ts';
import { DIAL_TIMEOUT_MS } from '../../shared/limits.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import { asText, type Struct } from '../../shared/protocol/value.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Source } from '../capture/source.ts';
import { type ActionResult, consume, findGroup, hold, placeOf, produce, visit } from './after-login.ts';
import { withFixInFile, withUnchecked } from './file-wording.ts';
import { type Actions, parseActions } from './plan.ts';
import { type Attempt, ProxiedSessions } from './proxied-sessions.ts';
import { bearerSasl, HANDSHAKE_ONLY, parseExtensions, passwordSasl, type Sasl } from './sasl.ts';
import type { Session } from './session.ts';
import {
  failed,
  meetsTls,
  openingStages,
  passed,
  type Result,
  skipped,
  tokenResult,
  unanswered,
  wrongName,
} from './stages.ts';
import { TokenResolver } from './tokens/resolver.ts';
import { TokenError } from './tokens/source.ts';
import { verdictOf } from './verdict.ts';
import { advertisedBrokers } from './wire.ts';

interface CheckHost {
  /** Starts a proxy in place of the check's present one. */
  restart(options: ProxyOptions): Promise<Source>;
  changed(): void;
}

function configResult({ name, reader, notes, sections, problems }: ConfigNotes): Result {
  const read = `Read ${name}${sections.length > 0 ? ` (${listed(sections, 6)})` : ''} by the rules of ${reader}`;
  const details = notes.length > 0 ? { notes } : undefined;
  if (problems.length === 0) return passed(read, details);
  const state = problems.some(({ severity }) => severity === 'error') ? 'failed' : 'warning';
  return { state, summary: `${read}: ${counted(problems.length, 'problem')}`, details };
}

/** The family whose settings the file holds. Findings on the check's connections name that family's settings. */
function familyLabelOf(config: ConfigNotes | undefined): string | undefined {
  return config && (config.format === 'java' ? JAVA : LIBRDKAFKA).label;
}

/** The TLS options to try next on a listener that the user said nothing about. No credential is sent meanwhile. */
function nextGuess(history: ConnectionHistory, options: ProxyOptions): ProxyOptions | undefined {
  if (!options.tls) return meetsTls(history) ? { ...options, tls: true } : undefined;
  const distrusted = history.tls.some(
    ({ cause }) => cause === 'untrusted' || cause === 'expired' || cause === 'name',
  );
  return distrusted && !options.skipVerify ? { ...options, skipVerify: true } : undefined;
}

export class Check {
  readonly report: CheckReport;
  /** Whether the check switched the verification of certificates off by itself. */
  unverified = false;

  private readonly plan: CheckPlan;
  private readonly host: CheckHost;
  private readonly actions: Actions;
  private readonly cancelled = new AbortController();
  private readonly tokens: TokenResolver | undefined;
  private readonly sasl: Sasl | undefined;
  /** The user gave no login and no configuration file, so a listener that demands a login is reported, not failed. */
  private readonly surveying: boolean;
  /** Sessions that only probe the listener. Kaftap provokes their failures, so their findings are left out. */
  private readonly probes: Session[] = [];
  private sessions: ProxiedSessions | undefined;

  /** Refuses a plan that cannot run. It starts nothing yet. */
  constructor(plan: CheckPlan, host: CheckHost) {
    const { login, secret, config } = plan;
    this.plan = plan;
    this.host = host;
    this.actions = parseActions(plan);
    this.surveying = !login && (!config || config.untried !== undefined);
    this.report = {
      stages: [],
      running: 'Starting',
      problems: config?.problems ?? [],
      findings: [],
      verdict: null,
    };
    if (login?.mechanism !== 'OAUTHBEARER') {
      this.sasl = login && passwordSasl(login, secret);
      return;
    }
    if (!login.token) throw new UserError('OAUTHBEARER needs a source of tokens');
    const needed = secretName(login, plan.tokenDetails);
    if (needed && !secret) throw new UserError(`The ${needed.toLowerCase()} is missing`, 'secret');
    const hosts = parseAddressList(plan.proxy.target, 'target').map(({ host: name }) => name);
    const { timeoutMs } = this.actions;
    this.tokens = new TokenResolver(login.token, {
      secret,
      details: plan.tokenDetails,
      hosts,
      timeoutMs,
      signal: this.cancelled.signal,
    });
    this.sasl = bearerSasl(this.tokens, parseExtensions(login.extensions));
  }

  cancel(): void {
    this.cancelled.abort();
  }

  async run(source: Source): Promise<void> {
    const { report, plan } = this;
    const { signal } = this.cancelled;
    try {
      if (plan.config) this.add('config', 'Configuration', configResult(plan.config));
      if (await this.fetchToken()) await this.connect(source);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      await this.tokens?.close();
      const findings = (await this.sessions?.finish(this.probes)) ?? [];
      // Where a login got no answer, the diagnosis can only guess that the credentials were refused.
      const undecided = report.stages.flatMap((stage) => (stage.undecided ? [stage.connection] : []));
      const founded = findings.filter(
        ({ certainty, connections }) => certainty !== 'possible' || !undecided.includes(connections[0]),
      );
      report.findings.push(...founded.map((finding) => withFixInFile(finding, plan.config)));
    }
    report.verdict = signal.aborted
      ? { ok: false, summary: 'The check was cancelled.' }
      : withUnchecked(verdictOf(report, plan), plan.config);
    this.waitFor(null);
  }

  private waitFor(running: string | null): void {
    this.report.running = running;
    this.host.changed();
  }

  private add(stage: CheckStageId, title: string, { state, summary, ...rest }: ActionResult): void {
    this.report.stages.push({ stage, title, state, summary: printable(summary, 1000), ...rest });
    this.host.changed();
  }

  private async fetchToken(): Promise<boolean> {
    const { tokens } = this;
    if (!tokens) return true;
    this.waitFor('Fetching a token');
    const result = await tokens.token().then(
      (token) => tokenResult(token, tokens.name),
      (error: unknown) => (error instanceof TokenError ? failed(error.message) : Promise.reject(error)),
    );
    this.add('token', 'Token', result);
    return result.state !== 'failed';
  }

  private async connect(source: Source, distrust?: Result): Promise<void> {
    const { plan, sasl, actions } = this;
    const { options = plan.proxy, targets = [] } = source.capture.setup ?? {};
    const sessions = new ProxiedSessions(source, {
      clientId: CHECK_CLIENT_ID,
      sasl,
      secret: plan.secret,
      timeoutMs: actions.timeoutMs,
      signal: this.cancelled.signal,
    });
    this.sessions = sessions;
    this.waitFor('Connecting');
    if (plan.secret) await source.addSecret?.(plan.secret);
    await source.setCheckedFamily?.(familyLabelOf(plan.config));
    const session = sessions.open();
    const topics = actions.topic ? [actions.topic] : [];
    const otherDials = (targets.length - 1) * DIAL_TIMEOUT_MS;
    const attempt = await sessions.attempt(
      session,
      () => session.use((broker) => broker.metadata(topics)),
      otherDials,
    );
    const { history, reason } = attempt;
    if (!history) return this.add('tcp', 'TCP', unanswered(history, reason));

    const survey = !sasl && !plan.config;
    const stages = openingStages(history, { tls: options.tls ?? false, sasl: !!sasl, survey, reason });
    const guessing = this.surveying && !plan.config && !plan.joinProxy && !plan.proxy.tls;
    const guess = guessing && nextGuess(history, options);
    if (guess) {
      await sessions.finish();
      // By now another capture may be open, which a restart would replace.
      this.cancelled.signal.throwIfAborted();
      this.unverified = guess.skipVerify ?? false;
      // An unknown CA is usual, and no failure. An expired certificate, or one for another name, fails every client.
      const untrusted = history.tls.some(({ cause }) => cause === 'untrusted');
      const misnamed = untrusted ? wrongName(history) : undefined;
      const state = untrusted && !misnamed ? 'warning' : 'failed';
      const summary = misnamed ?? stages.at(-1)?.summary ?? '';
      return this.connect(await this.host.restart(guess), this.unverified ? { state, summary } : undefined);
    }
    for (const { stage, title, ...result } of stages) {
      const doubted = distrust && stage === 'tls' && result.state === 'warning';
      this.add(
        stage,
        title,
        doubted
          ? { ...result, state: distrust.state, summary: `${result.summary}: ${distrust.summary}` }
          : result,
      );
    }
    if (stages.at(-1)?.state === 'failed') return;

    const metadata = sessions.answer(session, API.Metadata)?.body;
    if (metadata) return this.goOn(sessions, session, metadata, history);
    if (!sasl && history.close?.by === 'broker') return this.askForMechanisms(sessions, session, attempt);
    this.add('metadata', 'Metadata', { ...unanswered(history, reason), connection: history.connection });
  }

  /** A SASL listener closes on any request before the login. Its SaslHandshake response lists its mechanisms. */
  private async askForMechanisms(
    sessions: ProxiedSessions,
    closed: Session,
    { history: first }: Attempt,
  ): Promise<void> {
    const session = sessions.open(undefined, HANDSHAKE_ONLY);
    this.probes.push(session);
    const { history } = await sessions.attempt(session, () => session.use(async () => {}));
    const enabled = history?.logins[0]?.reply?.enabled ?? [];
    if (enabled.length === 0)
      return this.add('metadata', 'Metadata', {
        ...unanswered(first, undefined),
        connection: first?.connection,
      });
    const { topic, group, holdMs } = this.actions;
    const expected = this.surveying && !topic && !group && !holdMs;
    if (expected) this.probes.push(closed);
    const result = (expected ? passed : failed)('A SASL login is required', { enabled });
    this.add('mechanism', 'Mechanism', { ...result, connection: history?.connection });
  }

  private async goOn(
    sessions: ProxiedSessions,
    session: Session,
    metadata: Struct,
    { connection }: ConnectionHistory,
  ): Promise<void> {
    const { topic, group, holdMs } = this.actions;
    const brokers = advertisedBrokers(sessions.capture, metadata);
    const cluster = asText(metadata.ClusterId);
    if (!this.sasl)
      this.add('mechanism', 'Mechanism', { ...skipped('No SASL login is required'), connection });
    const advertised = `The cluster${cluster ? ` ${cluster}` : ''} advertises ${counted(brokers.length, 'broker')}`;
    this.add('metadata', 'Metadata', { ...(brokers.length > 0 ? passed : failed)(advertised), connection });

    const run = async (
      stage: CheckStageId,
      title: string,
      action: () => Promise<ActionResult>,
    ): Promise<ActionResult> => {
      this.waitFor(stage === 'session' ? 'Staying connected' : `Checking ${title}`);
      const result = sessions.refused ? skipped('Not tried, as a login has failed') : await action();
      // A token that cannot be renewed is the cause of whatever the wire then shows.
      const stale = result.state === 'failed' && this.tokens?.failure;
      this.add(stage, title, stale ? { ...result, summary: stale, summaryPhrase: undefined } : result);
      return result;
    };
    for (const broker of brokers)
      await run('broker', `Broker ${broker.nodeId}`, () => visit(sessions, broker, this.unverified));
    if (topic) {
      const place = placeOf(topic, metadata, brokers);
      const absent = async (result: Result): Promise<ActionResult> => ({ ...result, connection });
      const written = this.actions.produce
        ? await run('produce', 'Produce', () => ('state' in place ? absent(place) : produce(sessions, place)))
        : undefined;
      const offset = written?.state === 'passed' ? String(written.details?.offset) : undefined;
      await run('consume', 'Consume', () =>
        'state' in place ? absent(place) : consume(sessions, place, offset),
      );
    }
    if (group) await run('group', 'Group', () => findGroup(sessions, session, group));
    if (holdMs) await run('session', 'Session', () => hold(sessions, session, holdMs, this.tokens));
  }
}
