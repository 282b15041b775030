// What the proxy's form is for: to start a proxy, or to change the options of the capture's own.
import { create } from 'zustand';
import type { Outcome } from '../../../shared/api/engine.ts';
import { type NamedCapture, ORDER_LAPSED } from '../../../shared/api/named-capture.ts';
import { TLS_FILE_NAMES, type TlsFiles } from '../../../shared/api/tls-files.ts';
import type { OptionName, ProxyOptions } from '../../../shared/options/proxy-options.ts';
import { UserError } from '../../../shared/user-error.ts';
import { currentCapture, onOtherCapture, shownCapture } from '../capture.ts';
import type { Command } from '../command.ts';
import { engine, host } from '../engine/connection.ts';
import { dismissToast, showDone, showError } from '../messages.ts';
import { useCheck } from './check-form.ts';
import { fillForm, proxyOptions, useStart } from './proxy-form.ts';
import { rememberSetUp } from './set-ups.ts';
import { forgetPasswords, keptFiles, readTlsFiles, useTlsForm } from './tls-form.ts';

/** Sends the form, and shows a refusal in it. Returns whether it was accepted. */
async function submit(send: (options: ProxyOptions, files: TlsFiles) => Promise<Outcome>): Promise<boolean> {
  const options = proxyOptions(useStart.getState().form);
  useStart.setState({ starting: true, refusal: null });
  dismissToast();
  try {
    const outcome = await send(options, await readTlsFiles());
    if (!outcome.ok) throw new UserError(outcome.message, outcome.option);
    forgetPasswords();
    // The proxy of a run is on a port that Kaftap chose.
    if (!currentCapture()?.run) await rememberSetUp();
    return true;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // The form, which shows refusals, gives way to the capture that came first.
    if (error.message === ORDER_LAPSED) showError(ORDER_LAPSED);
    else useStart.setState({ refusal: { message: error.message, option: error.option } });
    return false;
  } finally {
    useStart.setState({ starting: false });
  }
}

export async function startProxy(): Promise<void> {
  const { config } = useCheck.getState();
  await submit((options, files) =>
    config ? host.startProxyWith(config.id, options, files, null) : engine.startProxy(options, files, null),
  );
}

interface Edit {
  capture: NamedCapture;
  /** False while a fix is applied with one click. A refusal then shows the form. */
  shown: boolean;
  /** The option that the user came for, and what to know about it. */
  focus?: OptionName;
  advice?: string;
  /** Puts the form back as it was before. */
  undo(): void;
}

/** Set while the form stands for the capture's proxy. */
export const useOptionsEdit = create<{ edit: Edit | null }>(() => ({ edit: null }));

function canChange(): boolean {
  return currentCapture()?.changeable !== undefined;
}

/** Fills the form with the options of the capture's proxy. */
export function beginEdit(how: Pick<Edit, 'shown' | 'focus' | 'advice'>): void {
  const { setup, changeable } = currentCapture() ?? {};
  if (!setup || !changeable) return;
  cancelEdit();
  const [{ form }, tls] = [useStart.getState(), useTlsForm.getState()];
  const undo = (): void => {
    useStart.setState({ form, refusal: null });
    useTlsForm.setState(tls);
  };
  fillForm(setup.options);
  const inUse = TLS_FILE_NAMES.filter((option) => tls.files[option]?.name === changeable.files[option]);
  const files = Object.fromEntries(inUse.map((option) => [option, tls.files[option]]));
  useTlsForm.setState({ files, kept: changeable.files, missing: {} });
  useOptionsEdit.setState({ edit: { ...how, capture: shownCapture(), undo } });
}

export function cancelEdit(): void {
  useOptionsEdit.getState().edit?.undo();
  useOptionsEdit.setState({ edit: null });
}

onOtherCapture(cancelEdit);

export async function applyEdit(): Promise<void> {
  const { edit } = useOptionsEdit.getState();
  if (!edit) return;
  const done = currentCapture()?.recording ? 'The options are in force' : 'Recording again';
  const accepted = await submit((options, files) =>
    engine.changeOptions(options, files, keptFiles(), edit.capture),
  );
  if (useOptionsEdit.getState().edit !== edit) return;
  useOptionsEdit.setState({ edit: accepted ? null : { ...edit, shown: true } });
  if (!accepted) return;
  // The next capture's proxy will not have the files that only this one holds.
  useTlsForm.setState(({ kept }) => ({ kept: {}, missing: kept }));
  showDone(done);
}

export const changeOptions: Command = {
  id: 'change-options',
  title: 'Change Options…',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+,',
  enabled: canChange,
  run: () => beginEdit({ shown: true }),
};

export const resumeProxy: Command = {
  id: 'resume-proxy',
  title: 'Resume Recording',
  menu: 'Capture',
  enabled: () => canChange() && !currentCapture()?.recording,
  run() {
    beginEdit({ shown: false });
    return applyEdit();
  },
};
