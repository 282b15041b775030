import type { CheckOptions, ConfigSummary } from '../../../shared/api/check.ts';
import type { Answered } from '../../../shared/api/engine.ts';
import { isMechanism, type Login, sameRecipient } from '../../../shared/client-config/login.ts';
import type { ProxyOptions } from '../../../shared/options/proxy-options.ts';
import { UserError } from '../../../shared/user-error.ts';
import { currentCapture, isProxying, onOtherCapture, shownCapture, useCapture } from '../capture.ts';
import { mayCloseCapture } from '../capture-commands.ts';
import type { Command } from '../command.ts';
import { engine, host } from '../engine/connection.ts';
import { leadingFinding, useDiagnosis } from '../findings.ts';
import { askQuestion } from '../messages.ts';
import { showView } from '../navigation.ts';
import { useSelection } from '../selection.ts';
import { editCheck, fillCheck, loginOf, useCheck } from './check-form.ts';
import { editForm, proxyOptions, useStart } from './proxy-form.ts';
import { checksOf, readTlsFiles, useTlsForm } from './tls-form.ts';

/** The mechanism and user of the connection picked in the sidebar, or else of the leading finding. */
async function seenLogin(): Promise<Pick<Login, 'mechanism' | 'user'> | undefined> {
  const connection =
    useSelection.getState().scope.connection ??
    leadingFinding(useDiagnosis.getState().newest)?.connections[0];
  const handshake = connection === undefined ? null : await engine.handshake(connection);
  for (const { row, from } of handshake?.steps ?? []) {
    const detail = from === 'client' ? await engine.rowDetail(row) : null;
    if (detail?.kind !== 'frame' || !detail.sasl) continue;
    const { mechanism, user = '' } = detail.sasl;
    return isMechanism(mechanism) ? { mechanism, user } : undefined;
  }
  return undefined;
}

let stop: (() => void) | undefined;

/** Shows the Check view, and again whenever the check starts a new capture, which would open on Frames. */
function showReport(): void {
  showView('check');
  let shown = useCapture.getState().capture?.id;
  stop?.();
  stop = useCapture.subscribe(async ({ capture }) => {
    if (capture?.id === shown) return;
    shown = capture?.id;
    if (await engine.checkReport()) showView('check');
    else stop?.();
  });
}

/**
 * Whether a host call succeeded. A refusal goes to the proxy form, which the start screen and the check
 * share.
 */
export function accepted<Value>(answer: Answered<Value> | null): answer is { ok: true } & Value {
  useStart.setState({ refusal: answer?.ok === false ? answer : null });
  return answer?.ok === true;
}

function fillProxy({
  target,
  tls = false,
  skipVerify,
  skipNameCheck,
  versions,
  routes,
}: Partial<ProxyOptions>): void {
  editForm({
    ...(target && { target }),
    ...(versions && { versions }),
    ...(routes && { routes: routes.join('\n') }),
  });
  useTlsForm.setState({ tls, checks: checksOf({ skipVerify, skipNameCheck }), files: {}, missing: {} });
}

/**
 * Ticks "Go through the running proxy" only if that proxy has the form's target and TLS checks that are at
 * least as strict, since the check sends credentials through it. With an imported file, it must have the
 * file's very TLS settings, or the verdict would be about the proxy's.
 */
async function suggestRoute(): Promise<void> {
  // A run has no proxy that a check could join.
  if (currentCapture()?.run) {
    editCheck({ joinProxy: false });
    return;
  }
  const running = currentCapture()?.setup?.options;
  const wanted = proxyOptions(useStart.getState().form);
  const weaker =
    (wanted.tls && !running?.tls) ||
    (running?.skipVerify && !wanted.skipVerify) ||
    (running?.skipNameCheck && !wanted.skipNameCheck);
  const fits = !weaker && (wanted.target === '' || wanted.target === running?.target);
  const [{ config }, capture] = [useCheck.getState(), shownCapture()];
  editCheck({ joinProxy: fits && !config });
  if (!fits || !config || !(await host.proxyHasTlsOf(config.id))) return;
  if (config === useCheck.getState().config && capture === shownCapture()) editCheck({ joinProxy: true });
}

// A form that was filled in for one proxy must not send its credentials through the next.
onOtherCapture(() => editCheck({ joinProxy: false }));

function fillLogin(config: ConfigSummary): void {
  fillCheck({ login: config.login });
  // Kaftap's own signer needs no Python. The callback's name stays in the form, for those who prefer it.
  if (config.mskCallback) editCheck({ kind: 'msk' });
}

export function applyConfig(config: ConfigSummary): void {
  // One client's or profile's credentials must not go to the broker of the one before.
  if (useStart.getState().form.target === useCheck.getState().config?.proxy.target) editForm({ target: '' });
  fillProxy(config.proxy);
  fillLogin(config);
  useCheck.setState({ config });
  void suggestRoute();
}

/**
 * Reads the imported file again. What changed in it replaces that part of the form, and the rest stays as the
 * user left it. A failure is shown as a refusal.
 */
async function rereadConfig(): Promise<'same' | 'changed' | 'failed'> {
  const before = useCheck.getState().config;
  if (!before) return 'same';
  const answer = await host.rereadConfig(before.id);
  if (before !== useCheck.getState().config || !accepted(answer)) return 'failed';
  const { configs, config, newSecret, newTls } = answer;
  const differs = (part: 'proxy' | 'login'): boolean =>
    JSON.stringify(config[part]) !== JSON.stringify(before[part]);
  const typed = useCheck.getState().form.secret !== '';
  useCheck.setState({ configs, config });
  if (differs('proxy') || newTls) fillProxy(config.proxy);
  if (differs('login')) fillLogin(config);
  if (newSecret || config.proxy.target !== before.proxy.target) editCheck({ secret: '' });
  return differs('proxy') || differs('login') || newTls || (newSecret && typed) ? 'changed' : 'same';
}

export function forgetConfig(): void {
  useCheck.setState({ config: null, configs: [] });
  if (!useCheck.getState().open) editCheck({ secret: '' });
}

/** Stays with the client that was shown, or else opens the first that has an error. */
function showImport(answer: Answered<{ configs: ConfigSummary[] }> | null, shown?: ConfigSummary): void {
  if (!accepted(answer)) return;
  const { configs } = answer;
  const config =
    configs.find(({ sections }) => sections.some((name) => name === shown?.sections[0])) ??
    configs.find(
      ({ optional, problems }) => !optional && problems.some(({ severity }) => severity === 'error'),
    ) ??
    configs[0];
  useCheck.setState({ configs });
  if (config) applyConfig(config);
}

export async function chooseConfig(): Promise<void> {
  showImport(await host.chooseConfig());
}

export async function completeConfig(
  config: ConfigSummary,
  appProfile: string,
  values: Record<string, string>,
): Promise<void> {
  showImport(await host.completeConfig(config.id, appProfile, values), config);
}

export async function chooseJaasFile(config: ConfigSummary): Promise<void> {
  showImport(await host.chooseJaasFile(config.id), config);
}

export async function openProfile(name: string): Promise<void> {
  const answer = await host.openProfile(name);
  if (!accepted(answer)) return;
  const { options, config = null } = answer;
  fillProxy(options.proxy);
  fillCheck({ topic: '', group: '', ...options });
  useCheck.setState({ config, configs: config ? [config] : [] });
  if (answer.missing) accepted(answer.missing);
  await suggestRoute();
}

function checkOptions(): CheckOptions {
  const { form } = useCheck.getState();
  const { topic, group, produce, hold } = form;
  return { proxy: proxyOptions(useStart.getState().form), login: loginOf(form), topic, group, produce, hold };
}

/** Through the running proxy, the form has no broker address of its own, so a profile takes the proxy's. */
export function profileOptions(): CheckOptions {
  const options = checkOptions();
  const joined = useCheck.getState().form.joinProxy && isProxying() ? currentCapture()?.setup : undefined;
  return joined ? { ...options, proxy: joined.options } : options;
}

export function closeCheckForm(): void {
  useCheck.setState({ open: false });
  useStart.setState({ refusal: null });
  // An empty field means the file's secret, so a typed one stays until the file's changes.
  editCheck(useCheck.getState().config?.hasSecret ? { produce: false } : { secret: '', produce: false });
}

/**
 * Asks before a credential goes to a token endpoint that came from an imported file. Token sources that
 * touch the machine are confirmed by the front (desktop or web) instead.
 */
async function mayCallEndpoint({ login }: CheckOptions, config: ConfigSummary | null): Promise<boolean> {
  if (login?.token?.kind !== 'oidc' || !config || !sameRecipient(login, config.login)) return true;
  const detail = `For ${config.name}, Kaftap would send ${config.sentToEndpoint} to ${login.token.endpoint}`;
  return (await askQuestion({ title: 'Call the token endpoint?', detail, choices: ['Call it'] })) !== null;
}

export async function startCheck(): Promise<void> {
  const capture = shownCapture();
  const file = await rereadConfig();
  if (file === 'changed') {
    await suggestRoute();
    accepted({ ok: false, message: 'The file has changed. The form now has its new settings: check again' });
  }
  if (file !== 'same') return;
  const { form, config } = useCheck.getState();
  const options = checkOptions();
  const joinProxy = form.joinProxy && isProxying();
  if (!(await mayCallEndpoint(options, config))) return;
  if (!joinProxy && !(await mayCloseCapture(capture, 'Start a new capture for the check?'))) return;
  useCheck.setState({ starting: true });
  try {
    const files = joinProxy ? {} : await readTlsFiles();
    if (
      !accepted(
        await host.startCheck(
          { ...options, files, secret: form.secret, config: config?.id, joinProxy },
          capture,
        ),
      )
    )
      return;
    closeCheckForm();
    showReport();
    if (!joinProxy) await host.rememberTarget(options.proxy.target);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    accepted({ ok: false, message: error.message, option: error.option });
  } finally {
    useCheck.setState({ starting: false });
  }
}

export const checkLogin: Command = {
  id: 'check-login',
  title: 'Check a Login…',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+T',
  async run() {
    const { form, config } = useCheck.getState();
    if (form.mechanism === '' && !config) editCheck({ ...(await seenLogin()) });
    useStart.setState({ refusal: null });
    await rereadConfig();
    await suggestRoute();
    useCheck.setState({ open: true });
  },
};
